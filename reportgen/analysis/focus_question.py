"""The comparisons that a focus calls for, put in the same way to any regression."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen.analysis.claims import Lead, level_codes, number_lead
from reportgen.analysis.comparisons import Multiplicity, Tested
from reportgen.analysis.contrasts import Means, Probe, Setting, open_ended
from reportgen.analysis.levels import level_settings, short_of_shared
from reportgen.core.drivers import Claim
from reportgen.core.result import ColumnSummary
from reportgen.core.table import Floats
from reportgen.core.terms import MISSING_LEVEL
from reportgen.features.notation import Name

FEWEST_ROWS, MOST_CELLS, MOST_CELLS_AT_ONCE = 2000, 40_000_000, 4_000_000
ROUNDING = 1e-9  # of the means; an exact fit's differences below it are nil
ROWS_TO_SEE_VARIATION = 200
CONTROL = re.compile(
    r"(?i)(control|ctrl|ctl|placebo|untreated|sham)([ _-]?(group|arm))?|대조군?|통제군|위약군?"
)


def average_over_rows(probe: Probe, settings: list[Setting], in_percent: bool) -> Means:
    """Over every row, short of a very large table. For percent, as logs."""
    cells = min(MOST_CELLS // len(settings), MOST_CELLS_AT_ONCE)
    rows = max(cells // (probe.fit.width + len(probe.fit.inputs)), FEWEST_ROWS)
    parts = [probe.means([each], in_units=not in_percent, rows=rows) for each in settings]
    values = np.concatenate([each.values for each in parts])
    gradients = np.concatenate([each.gradients for each in parts])
    if in_percent and not probe.in_percent:
        positive = np.where(values > 0, values, np.nan)
        values, gradients = np.log(positive), gradients / positive[:, None]
    return Means(settings, values, gradients)


@dataclass(frozen=True)
class Question:
    settings: list[Setting]
    weights: Floats  # comparisons × settings
    facts: list[dict[str, Any]]  # for each one's sentence
    in_percent: bool
    multiplicity: Multiplicity
    levels: list[str]  # of the settings; none for a number
    control: str | None = None
    whole: list[Setting] | None = None  # the settings of the question that this is a part of

    @classmethod
    def about(cls, probe: Probe, summary: ColumnSummary, in_percent: bool) -> "Question":
        name, column = summary.name, probe.fitted_part(summary.name)
        if column.kind == "number" and summary.distinct != 2 and not probe.reads_as_levels(name):
            lead = number_lead(probe, column, summary, {})
            settings, weights = lead.contrast.settings, lead.contrast.weights[None]
            choices = Multiplicity(choices=lead.choices)
            return cls(settings, weights, [lead.facts], in_percent, choices, [])
        own = (each.reference for each in probe.fit.categories if each.sources == (name,))
        reference = next(own, None) or summary.reference
        found = list(zip(*level_codes(column, reference), strict=True))
        control = _control(probe, name, [level for _, level in found])
        found.sort(key=lambda each: each[1] != (control or reference))
        known = [each for each in found if each[1] != MISSING_LEVEL]
        # Alone beside one value, a blank is the other half of a flag.
        codes, levels = zip(*(known if len(known) > 1 else found[::-1]), strict=True)
        first, second = np.triu_indices(len(codes), 1)
        facts = [
            {"shape": "level", "level": levels[one], "reference": levels[other]}
            for one, other in zip(second, first, strict=True)
        ]
        weights = np.eye(len(codes))[second] - np.eye(len(codes))[first]
        settings = level_settings(probe, name, codes)
        pairs = Multiplicity(len(codes))
        return cls(settings, weights, facts, in_percent, pairs, list(levels), control)

    def varies_with(self, probe: Probe, name: str) -> bool:
        """Sharing a term is not enough: log(price / cpi) is a sum, so cpi cancels."""
        column = probe.fitted_part(name)
        if column.kind != "number" or probe.reads_as_levels(name):
            return True
        answers, size = [], 0.0
        for value in np.nanquantile(column.values, [0, 0.3, 0.7, 1], method="nearest"):
            settings = [each | {name: value} for each in self.settings]
            with np.errstate(all="ignore"):
                means = probe.means(settings, rows=ROWS_TO_SEE_VARIATION).values
            answers.append(self.weights @ means)
            size = max(size, (np.abs(self.weights) @ np.abs(means)).max())
        # What is alike in the target's units is not alike in percent.
        is_told_so = self.in_percent == probe.in_percent
        return not (is_told_so and np.ptp(answers, axis=0).max() <= ROUNDING * size)

    def only(self, at: int) -> "Question":
        """One of the comparisons, still corrected for them all."""
        used = np.flatnonzero(self.weights[at])
        settings = [self.settings[each] for each in used]
        weights, facts = self.weights[at, used][None], [self.facts[at]]
        return replace(self, settings=settings, weights=weights, facts=facts, whole=self.settings)

    def averaging(self, probe: Probe) -> Probe:
        return short_of_shared(probe, self.whole or self.settings)

    def put_to(self, probe: Probe) -> "Reply":
        means = average_over_rows(self.averaging(probe), self.settings, self.in_percent)
        estimates, gradients = self.weights @ means.values, self.weights @ means.gradients
        rounding = ROUNDING * (np.abs(self.weights) @ np.abs(means.values))
        estimates = np.where(np.abs(estimates) < rounding, 0, estimates)
        tested = self.multiplicity.test(probe.uncertainty, estimates, gradients, probe.confidence)
        return Reply(self, means, tested, self.weights @ probe.unmeasured(self.settings))

    @property
    def per(self) -> tuple[Literal["level", "unit", "log"], float]:
        """What a slope is against, and how much of that the sentence's step is."""
        facts = self.facts[0]
        if facts["shape"] == "step":
            return "unit", facts["step"]
        if facts["shape"] == "percent_step":
            return "log", float(np.log1p(facts["step"] / 100))
        return "level", 1.0


def _control(probe: Probe, name: str, levels: list[str]) -> str | None:
    """The reference that the config names, or else the one level that is called a control."""
    recipe = probe.uncertainty.table.family.setup.recipe
    variables = recipe.formula.variables if recipe.formula else []
    named = [each.reference for each in variables if each.value == Name(name)]
    named.append(dict(recipe.references).get(name))
    called = [level for level in levels if CONTROL.fullmatch(level)]
    named += called if len(called) == 1 else []
    return next((level for level in named if level in levels), None)


@dataclass(frozen=True)
class Reply:
    question: Question
    means: Means
    tested: Tested
    unmeasured: Floats  # for each comparison, the way in which limits leave it open

    def interval(self, at: int) -> tuple[float, float]:
        estimate, margin = self.tested.estimates[at], self.tested.margins[at]
        return open_ended(estimate, estimate - margin, estimate + margin, self.unmeasured[at])

    def leading(self, is_clear: list[bool]) -> int:
        """The largest clear difference, or else the clearest; one from any control goes first."""
        sizes = np.nan_to_num(np.abs(self.tested.estimates))
        ranks = sizes if any(is_clear) else np.nan_to_num(sizes / self.tested.margins)
        control = self.question.control
        is_arm = [bool(control) and each["reference"] == control for each in self.question.facts]
        return max(range(len(sizes)), key=lambda at: (is_clear[at], is_arm[at], ranks[at]))

    def lead(self, at: int) -> Lead:
        return Lead(self.means.contrast(self.question.weights[at]), self.question.facts[at])

    def claim(self, at: int) -> Claim:
        told = np.array([self.tested.estimates[at], *self.interval(at)])
        percent = self.question.in_percent
        effect, low, high = 100 * np.expm1(told) if percent else told
        return Claim(effect=effect, low=low, high=high, percent=percent, **self.question.facts[at])
