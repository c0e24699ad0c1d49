"""Terms that add up to one another, so that no fit can tell their effects apart."""

import numpy as np

from reportgen.core.table import Rows
from reportgen.features.design import Design
from reportgen.features.factor import independent_columns, r_factor
from reportgen.features.response import Response
from reportgen.features.sample import Sample
from reportgen.models.linearised import triangle_inverse
from reportgen.models.reduced import Reduced

INVOLVED = 1e-6  # a term's part in another, against that one's size


def dependencies(sample: Sample, design: Design, response: Response) -> list[Rows]:
    """For each redundant term: the earlier ones that make it up, and last itself.

    One that the absorbed levels make up stands alone.
    """
    factor = Reduced.of(sample, design, response, shrunk=False).factor
    terms = factor.rows(centred=True)[:, :-1]
    rounding = 1e-15 * np.sqrt(factor.weight) * np.abs(factor.mean[:-1])
    kept = independent_columns(terms, rounding, most=factor.count - 1)
    varying = np.flatnonzero(sample.factor(design, response).spread[:-1] > 0)
    lost = np.setdiff1d(varying, kept)
    if not len(lost):
        return []
    units = terms / np.maximum(np.linalg.norm(terms, axis=0), 1e-300)
    root = r_factor(units[:, [*kept, *lost]])[: len(kept)]
    parts = (triangle_inverse(root[:, : len(kept)]) @ root[:, len(kept) :]).T
    return [np.append(kept[np.abs(p) > INVOLVED], at) for p, at in zip(parts, lost, strict=True)]


def restating(column: str, sample: Sample, design: Design, response: Response) -> list[str]:
    """The other columns that, alone or together, settle some of this one's own terms."""
    encoder = design.encoder
    sources = [each.sources for each in encoder.encodings for _ in range(each.width)]
    every = dependencies(sample, design, response)
    sums = [set(terms) for terms in every if len(sources[terms[-1]]) == 1]  # not an empty cell
    own = {at for at, names in enumerate(sources) if names == (column,)}
    found = [name for at in sorted(_linked(own, sums)) for name in sources[at]]
    if any(terms <= own for terms in sums):
        found += [name for each in encoder.absorbed for name in each.sources]
    return [name for name in dict.fromkeys(found) if name != column]


def _linked(terms: set[int], sums: list[set[int]]) -> set[int]:
    """Directly or through others, since the columns' order decides which a sum is written in."""
    reached = set(terms)
    while joined := [each for each in sums if each & reached and not each <= reached]:
        reached.update(*joined)
    return reached
