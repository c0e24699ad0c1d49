"""Whether an effect really differs between segments."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from statistics import median_low

import numpy as np
from scipy import special

from reportgen.analysis.comparable import Estimate, Estimates
from reportgen.core.segments import ComparedModel, EffectComparison, SegmentEffect
from reportgen.core.table import Floats

FALSE_ALARMS = 0.05  # the chance of calling any effect different where none is
UPPER_QUARTILE = 0.75


def compare_effects(
    tables: Mapping[str, list[Estimates]],
) -> tuple[ComparedModel | None, list[EffectComparison]]:
    """By the form of table that most segments have; of equals, the one on the plain scale."""
    by_form: dict[Hashable, list[Estimates]] = defaultdict(list)
    for own in tables.values():
        for table in own:
            if table.entries:
                by_form[table.form].append(table)
    alike = max(by_form.values(), key=_preference, default=[])
    groups = [group for group in _by_term(alike) if len(group) > 1]
    if not groups:
        return None, []
    model = alike[0].model.model_copy(update={"segments": len(alike)})
    p_values = np.array([same_in_all(*_arrays(group)) for group in groups])
    comparisons = [
        _comparison(group, p_value, adjusted, model.confidence)
        for group, p_value, adjusted in zip(groups, p_values, holm(p_values), strict=True)
    ]
    return model, sorted(comparisons, key=lambda each: each.p_value)


def _preference(alike: list[Estimates]) -> tuple[int, bool, int]:
    return len(alike), alike[0].model.target_transform is None, -len(alike[0].entries)


def _by_term(alike: list[Estimates]) -> list[list[Estimate]]:
    """Where a segment sets two levels against each other the other way round, it is turned."""
    groups: dict[Hashable, list[Estimate]] = defaultdict(list)
    for each in (entry for table in alike for entry in table.entries):
        term = each.term
        key = (
            term.name if each.versus is None else (term.column, frozenset({term.part, each.versus}))
        )
        is_turned = groups[key] and groups[key][0].versus != each.versus
        groups[key].append(replace(each, value=-each.value) if is_turned else each)
    return list(groups.values())


def _arrays(group: list[Estimate]) -> tuple[Floats, Floats, Floats]:
    """The estimates, their errors, and the errors' degrees of freedom.

    A robust error is itself noisy, above all where an input is skewed, and among many segments
    some are far too small by chance. So none may be less than the segment's classical error times
    the factor by which robust errors commonly exceed those.
    """
    rows = [(e.value, e.robust_error, e.classical_error, e.freedom) for e in group]
    values, robust, classical, freedom = np.array(rows).T
    factor = max(1, np.quantile(robust / classical, UPPER_QUARTILE))
    return values, np.maximum(robust, factor * classical), freedom


def same_in_all(values: Floats, errors: Floats, freedom: Floats) -> float:
    """The p-value of Welch's test: Cochran's Q, allowing for errors that are only estimated."""
    from statsmodels.stats.oneway import anova_generic

    counts = freedom + 1  # it expects group means, whose variance is that of one row over a count
    return float(anova_generic(values, errors**2 * counts, counts, use_var="unequal").pvalue)


def means_may_be_equal(means: Floats, errors: Floats, units: Floats) -> bool:
    """Where rows also move together over time, chance explains still more."""
    if len(means) < 2:
        return False
    return same_in_all(means, errors, units - 1) >= FALSE_ALARMS


def holm(p_values: Floats) -> Floats:
    """statsmodels' own collects all garbage at each call, which takes far longer than this."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def _comparison(
    group: list[Estimate], p_value: float, adjusted: float, confidence: float
) -> EffectComparison:
    differs = bool(adjusted < FALSE_ALARMS)
    values, errors, freedom = _arrays(group)
    margins = special.stdtrit(freedom, (1 + confidence) / 2) * errors
    # The median's own error counts too: π/2 times the variance of a mean.
    spread = np.sqrt(errors**2 + np.pi / 2 * np.median(errors**2) / len(errors))
    apart = holm(2 * special.stdtr(freedom, -np.abs(values - np.median(values)) / spread))
    effects = [
        SegmentEffect(
            segment=group[at].segment,
            estimate=values[at],
            std_error=errors[at],
            freedom=freedom[at],
            low=values[at] - margins[at],
            high=values[at] + margins[at],
            stands_out=differs and bool(apart[at] < FALSE_ALARMS),
        )
        for at in np.argsort(-values)
    ]
    return EffectComparison(
        term=group[0].term,
        versus=group[0].versus,
        step=median_low(each.step for each in group),
        effects=effects,
        p_value=p_value,
        adjusted_p_value=adjusted,
        differs=differs,
    )
