"""Which other columns take up the focus's raw difference."""

import numpy as np

from reportgen.features.extras import GroupMean
from reportgen.models.tuned import TableFit

MOST_ROWS, MOST_CELLS = 20_000, 2_000_000
MOST, MOST_NAMED = 0.5, 3
LEAST_APART = 0.01  # of the focus's variance. A person's key only restates their sex


def taking_up(column: str, table: TableFit) -> list[str]:
    """The few that remove most of it when nothing else is allowed for. None, where no few do.

    Shares of the full regression would not do: those of overlapping columns are huge, and cancel.
    """
    design, response = table.linearised.fit.design, table.candidate.response
    if design.encoder.absorbed:
        return []
    sample = table.fitted_rows.thinned(min(MOST_ROWS, MOST_CELLS // design.width))
    columns, rows = sample.columns, sample.ascending()
    encodings = [e for e in design.encoder.encodings if e.width and not isinstance(e, GroupMean)]
    sources = [each.sources for each in encodings for _ in range(each.width)]
    terms = np.column_stack([each.matrix(columns, rows) for each in encodings])
    terms = (terms - terms.mean(axis=0)) / np.maximum(terms.std(axis=0), 1e-300)
    y = response.scaled(columns, rows)
    own = terms[:, [names == (column,) for names in sources]]
    raw = own @ np.linalg.lstsq(own, y)[0]
    both = np.column_stack([raw, y])
    spans: dict[str, list[int]] = {}
    for at, (name, *partners) in enumerate(sources):
        if name != column and not partners:
            spans.setdefault(name, []).append(at)

    def left_beside(names: list[str]) -> tuple[float, float]:
        """The share of the raw difference, and its standard error."""
        others = terms[:, [at for name in names for at in spans[name]]]
        apart, rest = (both - others @ np.linalg.lstsq(others, both)[0]).T
        if apart @ apart <= LEAST_APART * (raw @ raw):
            return np.inf, np.inf
        return float(apart @ y / (apart @ apart)), float(rest.std() / np.linalg.norm(apart))

    named: list[str] = []
    for _ in range(min(MOST_NAMED, len(spans))):
        left = {name: left_beside([*named, name]) for name in spans if name not in named}
        # Beside a near copy of the focus, little may be left by luck alone.
        at_most = {name: max(share, 0) + 2 * error for name, (share, error) in left.items()}
        named.append(min(at_most, key=at_most.__getitem__))
        if left[named[-1]][0] < 1 - MOST:
            return named
    return []
