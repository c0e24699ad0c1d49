"""Which other columns take up the focus's raw difference (Gelbach, 2016)."""

import numpy as np

from reportgen.models.tuned import TableFit

MOST_ROWS, MOST_CELLS = 20_000, 2_000_000
MOST, MOST_NAMED = 0.5, 3


def taking_up(column: str, table: TableFit) -> list[str]:
    """The fewest that account for most of it, by least squares. None, where no few do."""
    design, response = table.linearised.fit.design, table.candidate.response
    if design.encoder.absorbed:
        return []
    sample = table.fitted_rows.thinned(min(MOST_ROWS, MOST_CELLS // design.width))
    columns, rows = sample.columns, sample.ascending()
    encodings = [each for each in design.encoder.encodings if each.width]
    sources = [each.sources for each in encodings for _ in range(each.width)]
    terms = np.column_stack([each.matrix(columns, rows) for each in encodings])
    terms = (terms - terms.mean(axis=0)) / np.maximum(terms.std(axis=0), 1e-300)
    y = response.scaled(columns, rows)
    own = terms[:, [names == (column,) for names in sources]]
    raw = own @ np.linalg.lstsq(own, y)[0]
    by_term = np.linalg.lstsq(terms, y)[0] * (raw @ terms) / (raw @ raw)
    shares: dict[str, float] = {}
    for names, share in zip(sources, by_term, strict=True):
        for name in names if column not in names else ():
            shares[name] = shares.get(name, 0) + share / len(names)
    ranked = sorted(shares, key=lambda name: -shares[name])[:MOST_NAMED]
    is_enough = np.cumsum([shares[name] for name in ranked]) > MOST
    return ranked[: int(is_enough.argmax()) + 1] if is_enough.any() else []
