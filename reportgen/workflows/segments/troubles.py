"""What the analyst must hear of a run's segments, a line for each trouble."""

from collections.abc import Iterable, Iterator

from reportgen.checks.data import UNREAD_SHARE
from reportgen.config.schema import Config
from reportgen.core.segments import Overview
from reportgen.delivery.alerts import release_command
from reportgen.workflows.like_for_like import selects_other_rows
from reportgen.workflows.segments.one import Outcome

NOTHING_SOUND = "No segment has a report whose figures can be trusted."


def troubles(
    config: Config,
    overview: Overview,
    earlier: Overview | None,
    outcomes: dict[str, Outcome],
    mails: bool,
) -> list[str]:
    """Most serious first."""
    lines = grouped((e.value, f"failed. {e.error}") for e in overview.with_status("failed"))
    lines += _holds(config, overview, outcomes, mails)
    gone = "in the table at the last run, but not in this one. Check the load."
    if earlier and selects_other_rows(overview.data, earlier.data):
        gone = "in the last run, but not among the rows that the config now selects."
    lines += grouped((each.value, gone) for each in overview.with_status("vanished"))
    # That a small segment is still small is in every overview, and no cause for a daily alert.
    known = {each.dir for each in earlier.with_status("too_small")} if earlier else set()
    small = [each for each in overview.with_status("too_small") if each.dir not in known]
    lines += grouped((each.value, f"too small. {each.error}") for each in small)
    told = set(_load_warnings(earlier)) if earlier else set()
    lines += grouped(each for each in _load_warnings(overview) if each not in told)
    lines += grouped((v, notice) for v, each in outcomes.items() for notice in each.notices)
    reading = overview.data.column(overview.data.target).reading
    if reading.stray_share > UNREAD_SHARE:
        lines.append(
            f"{reading.stray_cells:,} cells of '{reading.name}' are not numbers, so their rows "
            f"are in no report. Mend them, or list them in columns.{reading.name}.missing."
        )
    return lines


def _load_warnings(overview: Overview) -> Iterator[tuple[str, str]]:
    """What holds no forecast, but says that a segment's rows may not all have arrived."""
    for entry, _ in overview.out_of_step:
        yield (
            entry.value,
            "forecast for other periods than the rest, and not ranked. Check the load.",
        )
    for entry in overview.with_status("done"):
        for concern in entry.figures.concerns if entry.figures else []:
            if concern.code == "bad_load" and not concern.is_critical:
                yield entry.value, f"{concern.title}. Check the load."


def _holds(
    config: Config, overview: Overview, outcomes: dict[str, Outcome], mails: bool
) -> Iterator[str]:
    for entry in overview.with_status("held"):
        line = f"Segment '{entry.value}': held. {' '.join(outcomes[entry.value].hold_reasons)}"
        if mails:
            run_path = config.output_dir / entry.dir / "runs" / str(entry.run_id)
            line += f"\n  To send it as it is: {release_command(config, run_path, entry.value)}"
        yield line


def grouped(texts: Iterable[tuple[str, str]]) -> list[str]:
    """What many segments share is said once."""
    by_text: dict[str, list[str]] = {}
    for value, text in texts:
        by_text.setdefault(text, []).append(f"'{value}'")
    return [
        f"Segment{'s' if len(values) > 1 else ''} {', '.join(sorted(values))}: {text}"
        for text, values in by_text.items()
    ]
