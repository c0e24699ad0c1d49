"""Type II tests: each term after all the others that do not contain it."""

import numpy as np
from scipy import special
from scipy.linalg import solve_triangular

from reportgen.analysis.uncertainty import Uncertainty
from reportgen.core.inference import AnovaRow, TermEstimate
from reportgen.core.table import Floats
from reportgen.features.encodings import Encoding
from reportgen.features.formula_encoding import FunctionEncoding, InteractionEncoding
from reportgen.models.aliasing import dependencies


def anova(uncertainty: Uncertainty, estimates: list[TermEstimate]) -> list[AnovaRow]:
    """From the estimates and their errors, without a refit. Under a link these are Wald tests."""
    table = uncertainty.table
    fit, design = table.linearised, table.linearised.fit.design
    is_a_sum = fit.fit.weighted_sum() is not None and design.width == design.encoder.width
    if not is_a_sum or fit.fit.response.quantile:
        return []
    places = {term.name: at for at, term in enumerate(fit.terms)}
    tangled = _tangled(uncertainty)
    terms: dict[tuple[str, ...], list[int]] = {}
    untestable = set()
    for block in design.encoder.blocks:
        parts, own = _parts(block.encoding), design.terms[block.span]
        terms.setdefault(parts, []).extend(places[t.name] for t in own if t.name in places)
        if tangled.intersection(range(block.span.start, block.span.stop)):
            untestable.add(parts)
    products: dict[str, list[tuple[str, ...]]] = {}
    for parts in (each for each in terms if len(each) > 1):
        for part in parts:
            products.setdefault(part, []).append(parts)
    rows = []
    for parts, own_places in terms.items():
        wider = (other for other in products.get(parts[0], []) if set(parts) < set(other))
        above = [at for other in wider for at in terms[other]]
        if not own_places or parts in untestable:
            continue
        name = "*".join(parts)
        if len(own_places) == 1 and not above:
            rows.append(_single(name, estimates[own_places[0]]))
        else:
            rows.append(_joint(name, own_places, above, uncertainty))
    return rows


def _parts(encoding: Encoding) -> tuple[str, ...]:
    if isinstance(encoding, InteractionEncoding):
        return tuple(name for each in encoding.factors for name in _parts(each))
    if isinstance(encoding, FunctionEncoding):
        first = encoding.terms[0].name
        return (f"poly({first})" if encoding.basis == "poly" else first.removesuffix("[1]"),)
    first_terms = encoding.terms[:1]
    if first_terms and first_terms[0].kind == "group_mean":
        return (first_terms[0].name,)
    return (getattr(encoding, "column", "*".join(encoding.sources)),)


def _tangled(uncertainty: Uncertainty) -> set[int]:
    """Terms that stand in for one that was set aside have no test of their own."""
    table = uncertainty.table
    fit = table.linearised.fit
    if not table.linearised.collinear:
        return set()
    found = dependencies(table.fitted_rows, fit.design, table.candidate.response)
    main = (each for each in found if fit.design.terms[each[-1]].kind != "product")
    return {int(at) for each in main for at in each}


def _single(name: str, term: TermEstimate) -> AnovaRow:
    return AnovaRow(
        term=name, df=1, f=term.t**2, p_value=term.p_value, robust_p_value=term.robust_p_value
    )


def _joint(name: str, own: list[int], above: list[int], uncertainty: Uncertainty) -> AnovaRow:
    fit, count = uncertainty.table.linearised, len(own)
    directions, triangle = np.linalg.qr(fit.error_map[above + own].T)
    scores = solve_triangular(triangle, fit.estimates[above + own], trans="T", check_finite=False)
    scores, directions = scores[-count:], directions[:, -count:]
    variance = uncertainty.variance if fit.variance is None else fit.variance
    f = np.divide(scores @ scores / count, variance)
    return AnovaRow(
        term=name,
        df=count,
        f=f,
        p_value=_tail(f, count, uncertainty.classical_freedom),
        robust_p_value=_robust_p(scores, directions, uncertainty),
    )


def _robust_p(scores: Floats, directions: Floats, uncertainty: Uncertainty) -> float:
    """None where the groups or stretches of time are too few for so many terms."""
    count, freedom = len(scores), uncertainty.freedom
    spread = directions.T @ uncertainty.sandwich.meat @ directions
    if not np.isfinite(spread).all() or np.linalg.matrix_rank(spread, hermitian=True) < count:
        return np.nan
    f = float(scores @ np.linalg.solve(spread, scores) / count)
    if uncertainty.covariance.kind == "HC3":
        return _tail(f, count, freedom)
    if 2 * count > freedom:
        return np.nan
    left = freedom - count + 1  # as for Hotelling's T²
    return _tail(f * left / freedom, count, left)


def _tail(f: float, count: int, freedom: float) -> float:
    if np.isinf(freedom):
        return float(special.chdtrc(count, count * f))
    return float(special.fdtrc(count, freedom, f))
