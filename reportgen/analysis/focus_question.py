"""The comparisons that a focus calls for, put in the same way to any regression."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen.analysis.claims import Lead, level_codes, number_lead
from reportgen.analysis.comparisons import Multiplicity, Tested
from reportgen.analysis.contrasts import Means, Probe, Setting
from reportgen.core.drivers import Claim
from reportgen.core.result import ColumnSummary
from reportgen.core.table import Floats
from reportgen.core.terms import MISSING_LEVEL

FEWEST_ROWS, MOST_CELLS, MOST_CELLS_AT_ONCE = 2000, 40_000_000, 4_000_000
ROUNDING = 1e-9  # of the means; an exact fit's differences below it are nil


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
        found.sort(key=lambda each: each[1] != reference)
        known = [each for each in found if each[1] != MISSING_LEVEL]
        # Alone beside one value, a blank is the other half of a flag.
        codes, levels = zip(*(known if len(known) > 1 else found[::-1]), strict=True)
        first, second = np.triu_indices(len(codes), 1)
        facts = [
            {"shape": "level", "level": levels[one], "reference": levels[other]}
            for one, other in zip(second, first, strict=True)
        ]
        weights = np.eye(len(codes))[second] - np.eye(len(codes))[first]
        settings = [{name: code} for code in codes]
        return cls(settings, weights, facts, in_percent, Multiplicity(len(codes)), list(levels))

    def only(self, at: int) -> "Question":
        """One of the comparisons, still corrected for them all."""
        used = np.flatnonzero(self.weights[at])
        settings = [self.settings[each] for each in used]
        weights, facts = self.weights[at, used][None], [self.facts[at]]
        return replace(self, settings=settings, weights=weights, facts=facts)

    def put_to(self, probe: Probe) -> "Reply":
        means = average_over_rows(probe, self.settings, self.in_percent)
        estimates, gradients = self.weights @ means.values, self.weights @ means.gradients
        rounding = ROUNDING * (np.abs(self.weights) @ np.abs(means.values))
        estimates = np.where(np.abs(estimates) < rounding, 0, estimates)
        tested = self.multiplicity.test(probe.uncertainty, estimates, gradients, probe.confidence)
        return Reply(self, means, tested)

    @property
    def per(self) -> tuple[Literal["level", "unit", "log"], float]:
        """What a slope is against, and how much of that the sentence's step is."""
        facts = self.facts[0]
        if facts["shape"] == "step":
            return "unit", facts["step"]
        if facts["shape"] == "percent_step":
            return "log", float(np.log1p(facts["step"] / 100))
        return "level", 1.0


@dataclass(frozen=True)
class Reply:
    question: Question
    means: Means
    tested: Tested

    @property
    def clearest(self) -> int:
        return int(np.nan_to_num(np.abs(self.tested.estimates) / self.tested.margins).argmax())

    def lead(self, at: int) -> Lead:
        return Lead(self.means.contrast(self.question.weights[at]), self.question.facts[at])

    def claim(self, at: int) -> Claim:
        told = self.tested.estimates[at] + self.tested.margins[at] * np.array([0, -1, 1])
        percent = self.question.in_percent
        effect, low, high = 100 * np.expm1(told) if percent else told
        return Claim(effect=effect, low=low, high=high, percent=percent, **self.question.facts[at])
