"""Telling a few scattered slips, which may become missing, from data that was not understood."""

import re
from collections import defaultdict

import numpy as np

from reportgen.core.record import Kind
from reportgen.core.table import Column
from reportgen.data.arrays import Mask
from reportgen.data.cells.distinct import Shapes
from reportgen.data.cells.request import SCALE_POINTS, CellError, Request
from reportgen.data.layout.summaries import SUM

COINCIDENCE = 2  # so many cells may share a form by chance, in any column
# In long columns, these shares of the cells may:
SHARE_WITH_DIGITS, SHARE_OF_WORDS, SHARE_OF_ALL_FORMS = 0.001, 0.01, 0.05
# These say that there is no value, so nothing is lost with them.
NO_VALUE = re.compile(
    r"(?i)[\W_]+|x|: [a-z]{1,3}|\.[a-z]|[(\[](n/?a|[cdnsuwxz])[)\]]|unknown|undefined|blank|empty"
    r"|(not|no) (available|applicable|measured|reported|recorded|known|stated|data|answer|value)"
    r"|refused|withheld|suppressed|tb[ad]|k\.a\."
    r"|미상|결측|모름|무응답|미측정|비공개|(자료|해당) ?없음"
)


def too_alike(shapes: Shapes, unread: Mask) -> Mask | None:
    """Those of the unread distinct texts that are too many, or too alike, to be slips."""
    counts = np.bincount(shapes.ids, shapes.distinct.counts * unread)
    by_form = defaultdict(list)
    for shape in np.flatnonzero(counts).tolist():
        text = shapes.shapes[shape].strip()
        if not NO_VALUE.fullmatch(text) and not SUM.search(text):  # totals are judged as rows
            by_form[_form(text)].append(shape)
    groups = [
        (members, SHARE_WITH_DIGITS if "9" in form else SHARE_OF_WORDS)
        for form, members in by_form.items()
    ]
    groups.sort(key=lambda group: -counts[group[0]].sum())
    groups.append(([shape for members, _ in groups for shape in members], SHARE_OF_ALL_FORMS))
    cells = shapes.counts[shapes.filled].sum()
    for members, share in groups:
        if counts[members].sum() > max(COINCIDENCE, share * cells):
            return shapes.texts_in(members) & unread
    return None


def check_strays(shapes: Shapes, unread: Mask, request: Request, kind: Kind) -> None:
    if (alike := too_alike(shapes, unread)) is None:
        return
    row, text = shapes.distinct.example(alike)
    others, key = int(shapes.distinct.counts[alike].sum()) - 1, f"columns.{request.name}"
    as_levels = "" if request.is_target else f", or set {key}.kind to category"
    raise CellError(
        row,
        f"'{text}' and {others:,} more cells cannot be read as {kind}s, and are too many to be "
        f"slips. Write them like the rest, or list them in {key}.missing if they mean "
        f"'no value'{as_levels}.",
        kind,
    )


def too_many_outcomes(target: Column) -> CellError | None:
    """For a few words, of which the rarer are most likely other spellings of the two outcomes."""
    if not 2 < len(target.levels) <= SCALE_POINTS or re.search(r"\d", "".join(target.levels)):
        return None
    counts = target.level_counts()[1:]
    if counts.max() == 1:  # names, and no outcomes
        return None
    order = np.argsort(-counts, kind="stable")
    listed = ", ".join(f"'{target.levels[at]}' ({counts[at]:,})" for at in order)
    return CellError(
        int(np.isin(target.values, order[2:]).argmax()),
        f"the target must hold numbers or two values, but has {len(order)}: {listed}. Write each "
        f"outcome in one way, pick two with `where`, or list markers in "
        f"columns.{target.name}.missing.",
    )


def _form(shape: str) -> str:
    """The same for 12A and 7.5B. A cell without digits is a form of its own."""
    form, numbers = re.subn(r"[09]([09.,]*[09])?", "9", shape.casefold())
    return re.sub(r"[^\W\d]+", "a", form) if numbers else form
