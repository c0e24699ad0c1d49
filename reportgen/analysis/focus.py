"""The answer to the `focus`: asked beforehand, so not corrected for the other columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.claims import Lead
from reportgen.analysis.contrasts import Probe
from reportgen.analysis.effects import Explanation
from reportgen.analysis.focus_means import added_variable, level_means
from reportgen.analysis.focus_question import Question, Reply
from reportgen.analysis.focus_shares import taking_up
from reportgen.analysis.joint_claims import split_leads
from reportgen.analysis.levels import moved_along
from reportgen.analysis.over_time import OverTime
from reportgen.core.charts import AddedVariable
from reportgen.core.drivers import Driver
from reportgen.core.focus import Finding, Focus, FocusContrast, FocusHeadline, ModelAnswer
from reportgen.core.result import DataSummary
from reportgen.core.table import Dataset
from reportgen.features.expressions import level_name
from reportgen.models.focus import Answerer, FocusFit, FocusFits
from reportgen.models.tuned import TableFit

# The bends make a difference where they move the answer by this much of its error, or leave no
# more than this much of that error.
MOVED, SHARPER = 0.5, 0.8


@dataclass(frozen=True, eq=False)
class Inquiry:
    fits: FocusFits
    dataset: Dataset
    data: DataSummary
    probe_of: Callable[[TableFit], Probe]

    def answer(self) -> tuple[Focus, AddedVariable | None]:
        name, chosen = self.fits.column, self._chosen()
        probe, raw_probe = self.probe_of(chosen.fit.table), self.probe_of(chosen.raw)
        question = Question.about(probe, self.data.column(name), chosen.in_percent)
        reply, raw = question.put_to(probe), question.put_to(raw_probe)
        findings = self._findings(reply, probe)
        is_clear = [each == "clear" for each in findings]
        at = reply.leading(is_clear)
        raw_is_clear = [each == "clear" for each in self._findings(raw, raw_probe)]
        lead = reply.lead(at)
        split = self._split(question, probe, lead)
        moved = moved_along(lead.contrast.settings)
        response = probe.fit.response
        has_faded = raw_is_clear[at] and findings[at] == "uncertain"
        focus = Focus(
            column=name,
            headline=FocusHeadline(
                finding=findings[at],
                adjusted=reply.claim(at),
                raw=raw.claim(at),
                p_value=reply.tested.p_values[at],
                raw_p_value=raw.tested.p_values[at],
            ),
            scale="log" if question.in_percent else "target",
            is_geometric=question.in_percent and not (response.link or response.quantile),
            per=question.per[0],
            contrasts=_contrasts(raw, raw_is_clear, False) + _contrasts(reply, is_clear, True),
            means=level_means(question, probe, raw_probe),
            averaged_over=[c for c in probe.partners(name) if question.varies_with(probe, c)],
            control=question.control,
            split=[each.claim(probe) for each in split],
            model=chosen.fit.name,
            basis=chosen.basis,
            quantile=response.quantile,
            censoring=probe.censoring,
            rows=len(chosen.fit.table.fitted_rows),
            covariance=probe.uncertainty.covariance.kind,
            allowed_for=[each for each in chosen.fit.allowed_for if each not in moved],
            inseparable=[*chosen.fit.inseparable, *moved],
            taken_up_by=taking_up(name, chosen.fit.table) if has_faded else [],
            models=[self._in_model(each, question.only(at)) for each in self.fits.fits],
        )
        return focus, added_variable(name, chosen.fit.table) if focus.allowed_for else None

    def _chosen(self) -> Answerer:
        first, bent = self.fits.first, self.fits.bent
        if bent is None:
            return first
        probe = self.probe_of(bent.fit.table)
        question = Question.about(probe, self.data.column(self.fits.column), first.in_percent)
        reply = question.put_to(probe)
        curved = reply.tested
        straight = question.put_to(self.probe_of(first.fit.table)).tested
        has_moved = np.abs(curved.estimates - straight.estimates) > MOVED * straight.errors
        is_sharper = curved.errors < SHARPER * straight.errors
        if question.levels and not bent.fit.allowed_for:
            return first
        if has_moved.any() or is_sharper.all():
            return bent
        at = reply.leading([each == "clear" for each in self._findings(reply, probe)])
        return bent if self._split(question, probe, reply.lead(at)) else first

    def _split(self, question: Question, probe: Probe, lead: Lead) -> list[Lead]:
        name, columns = self.fits.column, self.dataset.columns
        return split_leads(question.averaging(probe), lead, name, columns, self.data)

    def _findings(self, reply: Reply, probe: Probe) -> list[Finding]:
        over_time, limit = OverTime(probe.uncertainty, self.dataset), 1 - probe.confidence
        choices = len(reply.question.facts) * reply.question.multiplicity.choices

        def finding(at: int) -> Finding:
            if not (reply.tested.p_values[at] < limit and reply.tested.estimates[at]):
                return "uncertain"
            if self.fits.column in probe.uncertainty.table.entangled:
                return "gaps"
            contrast = reply.lead(at).contrast
            again = over_time.p_value(self.fits.column, contrast.value, contrast.gradient)
            return "clear" if choices * again < limit else "drift"

        return [finding(at) for at in range(len(reply.question.facts))]

    def _in_model(self, fit: FocusFit, question: Question) -> ModelAnswer:
        reply = question.put_to(self.probe_of(fit.table))
        return ModelAnswer(
            model=fit.name,
            allowed_for=fit.allowed_for,
            quantile=fit.table.candidate.response.quantile,
            claim=reply.claim(0),
            p_value=reply.tested.p_values[0],
        )


def _contrasts(reply: Reply, is_clear: list[bool], adjusted: bool) -> list[FocusContrast]:
    tested, step = reply.tested, reply.question.per[1]

    def side(facts: dict[str, object], level: str, value: str) -> object:
        return level_name(facts[value]) if value in facts else facts.get(level)

    return [
        FocusContrast(
            level=side(facts, "level", "end"),
            versus=side(facts, "reference", "start"),
            adjusted=adjusted,
            estimate=tested.estimates[at] / step,
            std_error=tested.errors[at] / step,
            ci_low=reply.interval(at)[0] / step,
            ci_high=reply.interval(at)[1] / step,
            p_value=tested.p_values[at],
            classical_p_value=tested.classical_p_values[at],
            clear=is_clear[at],
        )
        for at, facts in enumerate(reply.question.facts)
    ]


def in_agreement(explanation: Explanation, focus: Focus) -> Explanation:
    """The focus's entry among the drivers says what page one does."""
    drivers = {each.column: each for each in explanation.drivers}
    former = drivers.get(focus.column) or Driver(column=focus.column, importance=0)
    facts = former.model_dump(include={"column", "importance", "overlaps"})
    if focus.is_clear:
        facts |= dict(focus.headline.adjusted)
        facts |= {"stated": True, "split": focus.split, "moves_with": focus.inseparable}
    else:
        facts["doubt"] = focus.headline.finding
    drivers[focus.column] = Driver(**facts)
    # A column that stood for the focus too would state the same effect by another name.
    for name, each in drivers.items():
        if focus.column in each.moves_with or name in focus.inseparable:
            drivers[name] = Driver(**each.model_dump(include={"column", "importance", "overlaps"}))
    stated = {name for name, each in drivers.items() if each.stated} - {focus.column}
    curves = [each for each in explanation.curves if each.column in stated]
    return Explanation(list(drivers.values()), curves)
