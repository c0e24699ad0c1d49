"""Checks of the table itself."""

import re

from reportgen.checks.evidence import Evidence, Flag, Judgement, Pass
from reportgen.core.findings import Severity
from reportgen.core.measurements import Edge
from reportgen.core.reading import FEW_LIMITS
from reportgen.core.result import Result

MIN_ROWS = 30
MIN_ROWS_PER_TERM = 5
CAP_SHARE = 0.01
CAP_EXCESS = 5  # times as common as the values beside it
CAP_MIN_DISTINCT = 20
CAP_MIN_ROWS = 6
UNREAD_SHARE = 0.01
LONE_MARKER_EXTENTS = 3  # how far from the other values a marker in a single row must lie
MARKER_MIN_ROWS = 3
MARKER_EXCESS = 3  # times as common as the values beside it
MARKER_STEPS = 5  # from the next value, in the steps between its neighbours
MAX_SCALE_POINTS = 12  # on a short scale, -1 may be one of its points
CLOSE_FIT_R2 = 0.98
NEAR_PERFECT_R2 = 0.999

_NINES = re.compile(r"-?9{2,}(\.9+)?|-?9{2,}[87]|9+[876]|-9")
_ROUND_NEGATIVE = re.compile(r"-[1-9]0*|-32768|-(\d)\1{2,}")


def leak(evidence: Evidence) -> Judgement:
    found = evidence.measured.leak
    if found is None:
        return Pass()
    # Parts that fall short of the whole may be known beforehand, as a salary is before its bonus.
    severity: Severity = "warning" if found.kind == "parts" else "critical"
    return Flag(severity, {"expression": found.expression}, found.columns, found.kind)


def near_perfect(evidence: Evidence) -> Judgement:
    result = evidence.result
    if evidence.measured.leak or not evidence.has_model:
        return None
    values = {"r2": result.accuracy.scores.r2}
    if not values["r2"] > NEAR_PERFECT_R2:
        return Pass(values)
    # With a single feature, a tight curve is what a calibration is expected to give.
    inputs = {driver.column for driver in result.drivers} - {result.structure.time}
    severity: Severity = "warning" if len(inputs) > 1 else "info"
    main = [driver.column for driver in result.drivers[:3] if driver.importance > 0]
    return Flag(severity, values, main or [driver.column for driver in result.drivers[:3]])


def _marker_certainty(edge: Edge) -> str | None:
    """Whether an edge is `plain`ly a code for "no value", `likely` one, or neither."""
    spelled = f"{edge.value:.10g}"
    nines = bool(_NINES.fullmatch(spelled))
    if not (nines or _ROUND_NEGATIVE.fullmatch(spelled)) or edge.is_top != (edge.value > 0):
        return None
    extent = edge.rest_max - edge.rest_min
    may_be_a_year = edge.value < 100 and edge.rest_min >= 70 and edge.gap <= 2 * edge.step
    if edge.rows > 1 and edge.gap > extent and not (edge.is_top and may_be_a_year):
        return "plain"
    if nines and edge.gap > LONE_MARKER_EXTENTS * extent:
        return "plain"
    if edge.rows < MARKER_MIN_ROWS:
        return None
    stands_apart = edge.gap > MARKER_STEPS * edge.step
    piled_up = edge.rows > MARKER_EXCESS * edge.neighbour_rows
    if edge.value < 0 <= edge.rest_min:
        if stands_apart:
            return "plain" if edge.value <= -9 else "likely"
        if piled_up and edge.distinct > MAX_SCALE_POINTS:
            return "likely"
    far_apart = edge.gap > max(edge.spread, 2 * MARKER_STEPS * edge.step)
    return "likely" if far_apart and piled_up else None


def sentinel_values(evidence: Evidence) -> Judgement:
    """A column's codes share a finding, since its remedy must list them all under one key."""
    by_column: dict[str, list[Edge]] = {}
    for edge in evidence.measured.edges:
        if _marker_certainty(edge):
            by_column.setdefault(edge.column, []).append(edge)
    flags = []
    if edges := by_column.pop(evidence.result.data.target, []):
        is_plain = any(_marker_certainty(edge) == "plain" for edge in edges)
        flags.append(_marker_flag("critical" if is_plain else "warning", edges, is_target=True))
    by_values: dict[frozenset[float], list[Edge]] = {}
    for edges in by_column.values():
        by_values.setdefault(frozenset(edge.value for edge in edges), []).extend(edges)
    flags += [_marker_flag("warning", edges, is_target=False) for edges in by_values.values()]
    return flags + _codes_read_as_missing(evidence)


def _codes_read_as_missing(evidence: Evidence) -> list[Flag]:
    data = evidence.result.data
    readings = {each.name: each.reading for each in data.columns if each.used}
    if steps := data.source.steps:
        readings |= {each.name: each for each in steps.readings}
    if not (coded := [each for each in readings.values() if each.coded_cells]):
        return []
    markers = sorted({code for each in coded for code in each.codes})
    rows = sum(each.coded_cells for each in coded)
    values = {"marker": markers[0], "markers": markers, "rows": rows}
    return [Flag("info", values, [each.name for each in coded], "read")]


def _marker_flag(severity: Severity, edges: list[Edge], is_target: bool) -> Flag:
    markers = sorted({edge.value for edge in edges})
    columns = list(dict.fromkeys(edge.column for edge in edges))
    values = {"marker": markers[0], "rows": sum(edge.rows for edge in edges)}
    if len(markers) > 1:
        return Flag(severity, {**values, "markers": markers}, columns, "several")
    return Flag(severity, values, columns, "target" if is_target else "default")


def capped_target(evidence: Evidence) -> Judgement:
    data, structure = evidence.result.data, evidence.result.structure
    edges = [edge for edge in evidence.measured.edges if edge.column == data.target]
    if not edges or edges[0].distinct < CAP_MIN_DISTINCT:
        return None
    by_side = {each.side: each.rows for each in data.column(data.target).limits}

    def flag(edge: Edge) -> Flag:
        values = {"limit": edge.value, "rows": edge.rows, "share": edge.rows / data.rows_used}
        limits = by_side.get("above" if edge.is_top else "below", 0)
        if limits > max(edge.rows / 2, FEW_LIMITS * data.rows_used):  # `censored` warns of it
            return Flag("info", values, [data.target], "censored")
        if edge.value not in (structure.lower, structure.upper):
            return Flag("warning", values, [data.target], "default" if edge.is_top else "floor")
        # No true value lies beyond a natural limit, but only a model that bends can rest on it.
        if evidence.has_coefficients:
            return Flag("warning", values, [data.target], "limit")
        return Flag("info", values, [data.target], "limit_allowed_for")

    return [
        flag(edge)
        for edge in edges
        if edge.rows
        >= max(CAP_MIN_ROWS, CAP_SHARE * data.rows_used, CAP_EXCESS * edge.neighbour_rows)
        and not _marker_certainty(edge)
    ]


def unread_target(evidence: Evidence) -> Judgement:
    data = evidence.result.data
    reading = data.column(data.target).reading
    if reading.stray_share <= UNREAD_SHARE:
        return Pass()
    return Flag(
        "warning", {"rows": reading.stray_cells, "share": reading.stray_share}, [data.target]
    )


def censored(evidence: Evidence) -> Judgement:
    data, flags = evidence.result.data, []
    for column in data.columns:
        limits = column.limit_rows
        if column.used and limits:
            severity: Severity = "warning" if limits > FEW_LIMITS * data.rows_used else "info"
            # Limits in the target flatten the effects; in an input they can steepen them too.
            variant = _of_the_target(evidence.result) if column.name == data.target else "input"
            flags.append(Flag(severity, {"rows": limits}, [column.name], variant))
    return flags


def _of_the_target(result: Result) -> str:
    """How far the effects allow for its limits."""
    fits = [each.censoring for each in (result.effects_model, result.focus) if each]
    if not fits or None in fits:
        return "default"
    if any(each and each.is_doubtful for each in fits):
        return "doubtful"
    return "unbounded" if any(each and each.unbounded for each in fits) else "allowed_for"


def duplicates(evidence: Evidence) -> Judgement:
    split = evidence.result.split
    values = {
        "rows": split.repeated_rows,
        "share": split.repeated_rows / evidence.result.data.rows_used,
    }
    variant = "group" if split.method == "group" else "default"
    if not split.repeats_excessive:
        return Pass(values)
    return Flag("warning" if split.repeats_many else "info", values, variant=variant)


def few_rows(evidence: Evidence) -> Judgement:
    result = evidence.result
    # No sentence rests on one group's own term.
    of_groups = sum(term.column == result.structure.groups for term in result.terms if term.column)
    terms = max((result.winner.nonzero_terms or 0) - of_groups, 0)
    values = {"rows": result.data.rows_used, "terms": terms}
    if values["rows"] < MIN_ROWS and len(result.drivers) == 1 and result.tested.r2 > CLOSE_FIT_R2:
        return Flag("info", values, variant="close_fit")
    if values["rows"] < MIN_ROWS:
        return Flag("warning", values)
    if values["rows"] < MIN_ROWS_PER_TERM * values["terms"]:
        return Flag("warning", values, variant="per_term")
    return Pass(values)
