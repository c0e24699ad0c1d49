"""Which columns' effects the data supports, and each one's sentence and curve."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import special

from reportgen.analysis.banded_levels import banded_input
from reportgen.analysis.claims import Lead, extremes, number_lead, singles_out
from reportgen.analysis.contrasts import MOST_CELLS, Contrast, Probe, with_settings
from reportgen.analysis.date_claims import (
    away_from_the_step,
    clock_trend,
    date_parts,
    step_day,
    stepped_clock,
)
from reportgen.analysis.effect_curves import curve_of, curve_of_levels, on_the_target
from reportgen.analysis.importance import Importance
from reportgen.analysis.joint_claims import split_leads, told_once
from reportgen.analysis.level_shift import level_shift, with_shift
from reportgen.analysis.levels import Levels, levels_of, moved_along
from reportgen.analysis.many_tests import SIGNIFICANCE, standing
from reportgen.analysis.over_time import OverTime
from reportgen.analysis.rival_marks import rival_facts
from reportgen.analysis.uncertainty import Uncertainty, two_sided
from reportgen.core.charts import Effect
from reportgen.core.drivers import Doubt, Driver
from reportgen.core.result import ColumnSummary, DataSummary, Structure
from reportgen.core.table import Dataset, Floats
from reportgen.models.fit import Fit

SIGNIFICANCE_OVER_TIME = 0.02
TESTED_COLUMNS, CURVES_DRAWN = 12, 6
NEGLIGIBLE = 1e-7  # of the target's spread: an exact fit's rounding
MANY_GROUPS = 10  # the rows cluster by them, so two of them cannot be compared
FEWEST_ROWS, WINNERS_ROWS = 10, 100
SUGGESTIVE, PLAINLY, PLAINLY_APART = 0.05, 0.01, 0.001
NOTABLE_CORRELATION = 0.2
DWARFS = 3
MANY_SETTLED = 0.1  # of the rows
SECOND_PART = 0.1  # of a date's largest effect, for another to be worth telling
WORTH_NAMING = 0.05  # of all the importance, for a column that no figure sums up


@dataclass(frozen=True)
class Explanation:
    drivers: list[Driver]
    curves: list[Effect]


@dataclass(frozen=True)
class _Case:
    """What could be said of a column, and the chance that it is nothing."""

    p_value: float
    probe: Probe | None = None
    leads: list[Lead] = field(default_factory=list)  # the first is the main one
    split: list[Lead] = field(default_factory=list)
    curve: Effect | None = None
    levels: Levels | None = None  # those that were compared

    @property
    def p_alone(self) -> float:
        """The least that anyone would find for it: by classical errors, and as the only test."""
        if not (self.probe and self.leads):
            return self.p_value
        contrast, uncertainty = self.leads[0].contrast, self.probe.uncertainty
        errors = [uncertainty.errors(contrast.gradient[None])[0]]
        if uncertainty.covariance.kind != "cluster":
            errors.append(uncertainty.classical(contrast.gradient[None])[0])
        own = two_sided(np.divide(contrast.value, min(errors)), uncertainty.freedom)
        return min(self.p_value, float(own) * self.leads[0].choices)


@dataclass(frozen=True, eq=False)
class Explainer:
    dataset: Dataset
    data: DataSummary
    structure: Structure
    importance: Importance
    winner: Fit | None  # of all the rows; None where no model beat the average
    probe: Probe | None
    lean: dict[str, Probe]  # for some columns: without those that follow them

    def explain(self) -> Explanation:
        cases = {name: case for name in self._tested if (case := self._case(name))}
        tried = [self.dataset.columns[name] for name in self.importance.by_column]
        clear = standing({name: case.p_value for name, case in cases.items()}, tried)
        drivers, curves = [], []
        for name in self.importance.ranked:
            driver = self.importance.driver(name)
            if name in clear:
                driver, curve = self._stated(driver, cases[name], clear[name])
                curves += [curve] if curve else []
            elif self._matters_without_a_figure(driver, clear):
                driver = _matters(driver)
            elif name in cases and not self._is_hidden_by_its_set(name):
                doubt = "suggestive" if cases[name].p_alone < SUGGESTIVE else "chance"
                driver = driver.model_copy(update={"doubt": doubt})
            if driver.doubt == "disputed" and self._matters_all_the_same(name):
                driver = _matters(driver)
            drivers.append(driver)
        if (time := self.structure.time) and time in self.dataset.features:
            drivers, curves = self._with_any_shift(time, drivers, curves)
        return Explanation(told_once(_sets_once(drivers)), curves[:CURVES_DRAWN])

    def _with_any_shift(
        self, time: str, drivers: list[Driver], curves: list[Effect]
    ) -> tuple[list[Driver], list[Effect]]:
        probe = self.lean.get(time, self.probe)
        if not (probe and (shift := level_shift(probe, self.dataset))):
            return drivers, curves
        is_a_date = self.dataset.columns[time].kind == "date"
        is_a_term = step_day(probe, time) is not None
        if time not in self.importance.by_column:  # the chosen model does without it
            drivers = [*drivers, Driver(column=time, importance=0)]
        return (
            [
                with_shift(e, shift, is_a_date, is_a_term) if e.column == time else e
                for e in drivers
            ],
            [each for each in curves if each.column != time or each.part or each.levels],
        )

    @cached_property
    def _tested(self) -> list[str]:
        followers = {name for names in self.importance.followers.values() for name in names}
        names = [name for name in self.importance.ranked if name not in followers]
        return [name for at, name in enumerate(names) if at < TESTED_COLUMNS or self._nested(name)]

    def _nested(self, name: str) -> bool:
        """The groups' key makes up for the loss of such a column, however much it matters."""
        return name in self.structure.nested[:TESTED_COLUMNS]

    def _matters_without_a_figure(self, driver: Driver, clear: Collection[str]) -> bool:
        if set(driver.overlaps) & set(clear):
            return False
        return self._matters_all_the_same(driver.column) or self._matters_with_its_set(driver)

    def _matters_all_the_same(self, name: str) -> bool:
        """Only the chosen model's own unseen rows can show this."""
        if name not in self.importance.shown_on_unseen_rows:
            return False
        total = sum(max(each, 0) for each in self.importance.by_column.values())
        return self.importance.by_column[name] > WORTH_NAMING * total

    def _matters_with_its_set(self, driver: Driver) -> bool:
        """Where the rows are not independent, the set's own test would be too bold."""
        if not self.probe or self.probe.uncertainty.covariance.kind != "HC3":
            return False
        p_value = self.importance.set_p_values.get(driver.column, 1.0)
        is_plain = p_value * len(self.importance.by_column) < PLAINLY
        return is_plain and bool(driver.overlaps)

    def _is_hidden_by_its_set(self, name: str) -> bool:
        """Beside columns that repeat it, a test says nothing against it."""
        is_apart = name in self.lean or self._nested(name)
        return not is_apart and any(name in each for each in self.importance.sets)

    def _has_twin_in(self, probe: Probe, name: str) -> bool:
        own = {each for members in self.importance.sets if name in members for each in members}
        return self._is_hidden_by_its_set(name) and len(own & set(probe.fit.inputs)) > 1

    def _case(self, name: str) -> _Case | None:
        column, summary = self.dataset.columns[name], self.data.column(name)
        probe = self.lean.get(name, self.probe)
        if probe is None:
            return self._case_without_a_regression(name)
        is_key = name == self.structure.groups and self.structure.group_count >= MANY_GROUPS
        if is_key or probe.absorbs(name):
            is_fixed = any(each.fixed and name in each.sources for each in probe.fit.categories)
            is_told = column.kind == "category" and not (is_fixed or probe.fit.response.quantile)
            p_value = self.importance.p_values.get(name, 1.0)
            p_value = _of_level_means(p_value) if probe.absorbs(name) else p_value
            return _Case(p_value) if is_told else None
        if name not in probe.fit.inputs:
            return None
        if self._settles_many_rows(probe, name):
            return _Case(self.importance.p_values.get(name, 1.0))
        if column.kind == "date":
            return self._date_case(probe, name)
        if (clock := stepped_clock(probe, name)) and name == clock.column:
            lead = clock_trend(probe, clock)
            return _Case(self._p_value(probe, lead), probe, [lead])
        probe, levels, also = away_from_the_step(probe, name), None, list[Lead]()
        if column.kind == "category" or probe.reads_as_levels(name):
            levels, also = self._levels(probe, name)
            if len(levels.names) < 2:
                return None
            probe, lead = levels.probe, levels.lead()
        elif (summary.distinct or 0) < 2:
            return None
        else:
            lead = number_lead(probe, column, summary, {})
        split = split_leads(probe, lead, name, self.dataset.columns, self.data)
        tested = split[-1] if split else lead
        p_value = self._p_value(probe, tested)
        if probe.fit.response.link == "logit" and self._has_twin_in(probe, name):
            # With a near twin held equal, the chances run to 0 and 1, where they seem certain.
            in_log_odds = replace(tested, contrast=probe.as_fitted(tested.contrast))
            p_value = max(p_value, in_log_odds.p_value(probe))
        return _Case(p_value, probe, [lead, *also], split, levels=levels)

    def _settles_many_rows(self, probe: Probe, name: str) -> bool:
        """The regression has left those rows out, so only plain averages can show them."""
        separation = probe.uncertainty.table.linearised.separation
        own = (each for each in separation if each.columns == [name])
        return any(e.rows > MANY_SETTLED * len(self.dataset.y) * max(e.levels, 1) for e in own)

    def _case_without_a_regression(self, name: str) -> _Case | None:
        """Absorbed categories leave a regression no terms, and are told by averages anyway."""
        column, levels = self.dataset.columns[name], self.data.column(name).distinct or 0
        has_many = MANY_GROUPS <= levels <= len(column.values) / 2
        categories = self.winner.categories if self.winner else []
        is_fixed = any(each.fixed and name in each.sources for each in categories)
        if column.kind != "category" or not has_many or is_fixed:
            return None
        if self.importance.response.quantile:
            return None
        # Averages hold nothing equal, so the first of an overlapping set stands for all of it.
        p_values = self.importance.p_values | self.importance.set_p_values
        return _Case(_of_level_means(p_values.get(name, 1.0)))

    def _levels(self, probe: Probe, name: str) -> tuple[Levels, list[Lead]]:
        """With what else to tell. A shared level is told by the first column that has it, and only
        for want of another or where it dwarfs them."""
        levels = levels_of(probe, name, self.data.column(name).reference)
        if not (partners := moved_along(levels.settings)):
            return levels, []
        own = levels.unshared()
        sharing = {name, *partners}
        categories = (e for e in self._tested if self.dataset.columns[e].kind == "category")
        is_first = name == next((each for each in categories if each in sharing), name)
        if not is_first:
            return own, []
        if len(own.names) < 2 or not (lead := own.lead()).p_value(own.probe) < PLAINLY_APART:
            return levels, []
        is_dwarfed = abs(levels.lead().contrast.value) > DWARFS * abs(lead.contrast.value)
        return (levels, [lead]) if is_dwarfed else (own, [])

    def _date_case(self, probe: Probe, name: str) -> _Case | None:
        parts = list(date_parts(probe, self.dataset.columns[name]))
        p_values = [self._p_value(probe, part.lead) * len(parts) for part in parts]
        if not parts:
            return None
        clear = [part for part, p in zip(parts, p_values, strict=True) if p < SIGNIFICANCE]
        clear = [part for part in clear if not self._doubt(name, probe, part.lead)] or clear
        clear.sort(key=lambda part: -part.size)
        leads = [
            replace(part.lead, choices=part.lead.choices * len(parts))
            for part in clear
            if part.size >= SECOND_PART * clear[0].size
        ]
        curve = on_the_target(probe, clear[0].curve, self._average(probe)) if clear else None
        return _Case(min(p_values), probe, leads, curve=curve)

    def _p_value(self, probe: Probe, lead: Lead) -> float:
        least = NEGLIGIBLE * (1 if probe.in_percent else self._spread)
        return lead.p_value(probe) if abs(lead.contrast.value) > least else 1.0

    @cached_property
    def _rates(self) -> tuple[Floats, Floats | None]:
        """The target per unit of any exposure, and how much each row counts."""
        response = (self._probes[0].fit if self._probes else self.importance).response.plain
        every = slice(None)
        columns = self.dataset.columns
        return response.scaled(columns, every), response.fit_weights(columns, every)

    def _average(self, probe: Probe) -> float:
        """Of the rows that it was fitted to, which gaps or separation may have thinned."""
        rates, weights = self._rates
        rows = probe.uncertainty.table.fitted_rows.ascending()
        return float(np.average(rates[rows], weights=None if weights is None else weights[rows]))

    @cached_property
    def _spread(self) -> float:
        return float(self._rates[0].std())

    def _stated(self, driver: Driver, case: _Case, limit: float) -> tuple[Driver, Effect | None]:
        name, probe = driver.column, case.probe
        column, summary = self.dataset.columns[name], self.data.column(name)
        if probe is None and column.kind != "category":
            return driver.model_copy(update={"shape": "matters"}), None
        if probe is None:
            claim = extremes(column, *self._rates)
            if singles_out(column, claim):
                return _matters(driver), None
            return driver.model_copy(update=dict(claim) | {"stated": True}), None
        leads = case.leads[:1] + [each for each in case.leads[1:] if each.p_value(probe) < limit]
        if filled := probe.uncertainty.table.entangled.get(name):
            # A column's own gaps blur its size, but only another's can make it up.
            said = {"shape": "matters"} if filled == [name] else {"doubt": "gaps"}
            return driver.model_copy(update=said), None
        if partners := self._cancelling(name, probe, leads[0]):
            return driver.model_copy(update={"shape": "matters", "moves_with": partners}), None
        if doubt := self._doubt(name, probe, case.split[-1] if case.split else leads[0]):
            return driver.model_copy(update={"doubt": doubt}), None
        over_time = self._over_time[probe.uncertainty]
        probe = replace(probe, second_opinion=over_time.shared_uncertainty(name))
        rivals = rival_facts(probe, name, self.dataset.columns, self.data)
        moved = moved_along(leads[0].contrast.settings)
        followers = dict.fromkeys([*self.importance.followers.get(name, []), *moved])
        facts = (
            dict(leads[0].claim(probe))
            | rivals
            | {
                "stated": True,
                "split": [each.claim(probe) for each in case.split],
                "is_reversed": _is_reversed(case.split[-1] if case.split else leads[0], summary),
                "bands_of": banded_input(probe, name),
                "also": [each.claim(probe) for each in leads[1:]],
                "moves_with": [each for each in followers if each not in rivals.get("versus", ())],
            }
        )
        average = self._average(probe)
        if case.levels:
            curve = curve_of_levels(case.levels, column, average, self.structure)
        else:
            is_a_swing = facts["shape"] == "swing" and not case.split
            curve = case.curve or curve_of(
                probe, column, summary, is_a_swing, average, self.structure
            )
        return driver.model_copy(update=facts), curve

    def _cancelling(self, name: str, probe: Probe, lead: Lead) -> list[str]:
        """An effect beyond the target's whole range exists only to be undone by these columns."""
        rates = self._rates[0]
        if probe.in_percent or abs(lead.contrast.value) <= np.ptp(rates):
            return []
        own = (each for members in self.importance.sets if name in members for each in members)
        return [each for each in own if each != name]

    def _doubt(self, name: str, probe: Probe, lead: Lead) -> Doubt | None:
        contrast = lead.contrast
        over_time = self._over_time[probe.uncertainty]
        p_value = over_time.p_value(name, contrast.value, contrast.gradient)
        if not lead.choices * p_value < SIGNIFICANCE_OVER_TIME:
            return "drift"
        return None if self._winner_agrees(name, probe, contrast) else "disputed"

    @cached_property
    def _over_time(self) -> dict[Uncertainty, OverTime]:
        return {e.uncertainty: OverTime(e.uncertainty, self.dataset) for e in self._probes}

    @property
    def _probes(self) -> list[Probe]:
        """A lean one may be there where the whole regression has no spare rows."""
        return list(filter(None, [self.probe, *self.lean.values()]))

    def _winner_agrees(self, name: str, probe: Probe, contrast: Contrast) -> bool:
        """It has no say on a column that it may have traded for another with the same content."""
        if self.winner is None or name not in self.winner.inputs:
            return True
        if name in self.lean or name in self.importance.followers or self._nested(name):
            return True
        settings, weights = contrast.merged()
        affordable = MOST_CELLS // (len(settings) * self.winner.width + 1)
        is_simple = self.winner.shape == "linear"
        rows = int(np.clip(affordable, FEWEST_ROWS, WINNERS_ROWS)) if is_simple else WINNERS_ROWS
        background = probe.background(rows, self.winner.inputs)
        count = len(background[name].values) * len(settings)
        predicted = self.winner.predict(with_settings(background, settings), count)
        change = weights @ predicted.reshape(len(settings), -1).mean(axis=1)
        return bool(change * np.sign(contrast.value) > NEGLIGIBLE * self._spread)


def _of_level_means(p_value: float) -> float:
    """An absorbed category is tested by its levels' means from other rows. Each pair of rows then
    counts both ways, which doubles the variance that the test assumes."""
    return float(2 * special.ndtr(special.ndtri(p_value / 2) / np.sqrt(2)))


def _matters(driver: Driver) -> Driver:
    update = {"shape": "matters", "moves_with": driver.overlaps, "doubt": None}
    return driver.model_copy(update=update)


def _sets_once(drivers: list[Driver]) -> list[Driver]:
    """Columns that matter only together are named in the first one's sentence."""
    named: set[str] = set()
    kept = []
    for driver in drivers:
        is_together = driver.shape == "matters" and bool(driver.moves_with)
        if is_together and driver.column in named:
            driver = driver.model_copy(update={"shape": None, "moves_with": []})
        elif is_together:
            named.update(driver.moves_with)
        kept.append(driver)
    return kept


def _is_reversed(lead: Lead, summary: ColumnSummary) -> bool:
    has_direction = lead.facts["shape"] in ("step", "percent_step", "rise")
    along = summary.correlation * np.sign(lead.contrast.value)
    return bool(has_direction and along < -NOTABLE_CORRELATION)
