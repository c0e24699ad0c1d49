"""What lies behind the focus's answer: each level's mean, and each row's part in the slope."""

import numpy as np

from reportgen.analysis.comparisons import Multiplicity
from reportgen.analysis.contrasts import Probe
from reportgen.analysis.focus_question import Question, average_over_rows
from reportgen.analysis.sampling import spread_out
from reportgen.core.charts import AddedVariable
from reportgen.core.focus import LevelMean
from reportgen.models.tuned import TableFit


def level_means(question: Question, probe: Probe, raw: Probe) -> list[LevelMean]:
    """An adjusted mean is the average prediction, were every row of that level."""
    if not question.levels:
        return []
    means = average_over_rows(question.averaging(probe), question.settings, in_percent=False)
    tested = Multiplicity().test(probe.uncertainty, means.values, means.gradients, probe.confidence)
    # The errors of absorbed levels cancel in a difference, but a mean would need them.
    margins = tested.margins * (np.nan if probe.fit.design.encoder.absorbed else 1)
    sample, response = raw.uncertainty.table.sample, raw.fit.response
    rows = sample.ascending()
    rates = response.plain.scaled(sample.columns, rows)
    weights = response.fit_weights(sample.columns, rows)
    lowest = 0 if response.link else -np.inf
    highest = 1 if response.link == "logit" else np.inf
    found, unmeasured = [], probe.unmeasured(question.settings)
    for at, setting in enumerate(question.settings):
        name, code = next(iter(setting.items()))
        own = sample.columns[name].values[rows] == code
        observed = np.average(rates[own], weights=None if weights is None else weights[own])
        if response.quantile or raw.censoring:
            observed = raw.means([setting], in_units=True).values[0]
        low, high = np.clip(means.values[at] + margins[at] * np.array([-1, 1]), lowest, highest)
        found.append(
            LevelMean(
                level=question.levels[at],
                rows=int(own.sum()),
                raw=observed,
                adjusted=means.values[at],
                ci_low=np.nan if unmeasured[at] < 0 else low,
                ci_high=np.nan if unmeasured[at] > 0 else high,
            )
        )
    return found


def added_variable(column: str, table: TableFit) -> AddedVariable | None:
    """The term and the target, each less what the other terms explain (Frisch and Waugh).

    Only a column with a single term has one.
    """
    fit = table.linearised
    design, response = fit.fit.design, fit.fit.response
    blocks = design.encoder.blocks_by_column[column]
    terms = [term for block in blocks for term in design.terms[block.span]]
    terms = [term for term in terms if term.kind != "missing"]
    is_a_sum = fit.fit.weighted_sum() is not None and not design.centre
    if len(terms) != 1 or terms[0] not in fit.terms or response.quantile or not is_a_sum:
        return None
    at, rows = fit.terms.index(terms[0]), table.fitted_rows.ascending()
    basis, residuals = fit.basis_and_residuals(rows[spread_out(len(rows))])
    pull = fit.error_map[at]
    x = basis @ pull / (pull @ pull)
    return AddedVariable(
        x=x.tolist(),
        y=(fit.estimates[at] * x + residuals).tolist(),
        term=terms[0].name,
        slope=fit.estimates[at],
        scale=response.link or response.transform,
        is_weighted=bool(response.link or response.weights or response.exposure or fit.censoring),
    )
