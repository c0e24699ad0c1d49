"""What kind of thing the target is: any number, an amount, a count, a share, or one of two."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.config.document import Mistake, MistakesError, Place
from reportgen.config.schema import Config
from reportgen.core.errors import ConfigError
from reportgen.core.names import find_name, fold_name, suggest
from reportgen.core.reading import ColumnReading
from reportgen.core.record import TargetKind
from reportgen.core.result import Structure
from reportgen.core.table import Column, Dataset, Floats
from reportgen.core.units import description, says_percent, says_share, words_of

MIN_ROWS_FOR_TWO_VALUES = 10  # in fewer, two values may be all that a quantity happened to take
YES = ("yes", "y", "true", "t", "1", "예", "네", "참")
# A share's price, a count of shares and a change in percent can all pass 100.
UNBOUNDED_NAME = re.compile(
    r"price|value|per.?share|share[a-z]|change|growth|return|increase|증가|증감|성장|수익|변화",
    re.IGNORECASE,
)
# A change has no whole to be a share of, wherever its values happen to stop.
CHANGE_NAME = re.compile(
    r"(?<![a-z])(growth|change|chg|increase|gain|uplift|inflation|interest|markup|yoy|qoq|cagr|roi)"
    r"s?(?![a-z])|증가|증감|성장|변화|상승|변동|금리"
)
ENDS_AS_A_SHARE = re.compile(r"(share|proportion|fraction|비중|점유율)[\W_]*(pct|percent)?\W*$")
PILED_UP = 5  # times as many rows as at the next value
ROWS_AT_A_LIMIT, ROWS_NEAR_A_LIMIT, NEAR = 3, 10, 0.03  # of the way to the lowest value
SHORTEST_SCALE, LONGEST_SCALE = 3, 10
ROWS_DUE_BEYOND = 8  # that the next point would have, were the counts to carry on
NEAR_ZERO = 0.05  # of the largest value
MAX_TYPICAL_COUNT = 1000  # a larger whole number is as likely a rounded amount


def settle_target(
    config: Config, dataset: Dataset, former_event: str | None = None
) -> tuple[Dataset, Structure]:
    """A target of two values comes back as 0 and 1."""
    dataset, structure = _settled(config, dataset, former_event)
    if structure.target_kind != "binary" and (mistakes := list(_binary_keys(config, dataset))):
        raise config.document.error(mistakes)
    return dataset, structure


def settle_target_noting(
    config: Config, dataset: Dataset, former_event: str | None, mistakes: list[Mistake]
) -> tuple[Dataset, Structure]:
    """Adds the faulty keys to `mistakes` and does without them, so that the rest can be checked."""
    try:
        return settle_target(config, dataset, former_event)
    except MistakesError as error:
        sound = _without(config, [place for place, _ in error.mistakes])
        if sound == config:
            raise
        mistakes += error.mistakes
    return settle_target_noting(sound, dataset, former_event, mistakes)


def _without(config: Config, places: list[Place]) -> Config:
    if ("target_kind",) in places:
        return config.model_copy(update={"target_kind": None})
    others = {name: each for name, each in config.columns.items() if name != config.target}
    return config.model_copy(update={"columns": others})


def _binary_keys(config: Config, dataset: Dataset) -> Iterator[Mistake]:
    """Those that mean nothing for a target that is taken as a quantity."""
    options = config.columns.get(dataset.target)
    if options is None:
        return
    if config.forecast:
        reason = "is not all 0 and 1. Derive a column that is"
    elif _two_values(dataset.columns[dataset.target]):
        reason = "is taken as a quantity. Set `target_kind: binary`"
    else:
        reason = "does not have exactly two values. Derive a column that does"
    problem = f"is for a binary target, and this one {reason}, or remove this key."
    if options.event:
        yield ("columns", dataset.target, "event"), problem
    if options.kind == "category":
        yield ("columns", dataset.target, "kind"), f"category {problem}"


def check_forecast_target(config: Config, dataset: Dataset) -> None:
    """A forecast takes the target's numbers as they are, so the config must agree with them."""
    if config.target_kind:
        _given(config, dataset.columns[dataset.target])
    if not np.isin(dataset.y, (0, 1)).all() and (mistakes := list(_binary_keys(config, dataset))):
        raise config.document.error(mistakes)


def _settled(
    config: Config, dataset: Dataset, former_event: str | None
) -> tuple[Dataset, Structure]:
    column, kind = dataset.columns[dataset.target], config.target_kind
    names = _two_values(column)
    is_plainly_binary = column.kind == "category" or len(column.values) >= MIN_ROWS_FOR_TWO_VALUES
    if config.exposure and kind is None and column.kind == "number":
        # It grows with the exposure, so it is neither one of two nor a share.
        is_whole, is_amount = not (column.values % 1).any(), column.values.min() >= 0
        counted: TargetKind = "count" if is_whole and is_amount else "number"
        return dataset, Structure(target_kind=counted, lower=0 if is_amount else None)
    if kind == "share" and config.exposure:
        raise _mistake(config, "a share does not grow with an `exposure`, as a count does.")
    if kind == "binary" or (kind is None and names and is_plainly_binary):
        if not names:
            raise _mistake(config, f"'{column.name}' does not have exactly two values.")
        return _as_binary(config, dataset, names, former_event)
    if column.kind == "category":
        raise _mistake(config, f"'{column.name}' holds words, so it can only be binary.")
    return dataset, kind_of_quantity(config, column, dataset.arrangement.times)


def kind_of_quantity(config: Config, column: Column, times: Floats | None) -> Structure:
    if config.target_kind:
        return _given(config, column)
    return _open_at_limits(_found(config, column, times), column)


def _mistake(config: Config, problem: str) -> ConfigError:
    return config.document.error([(("target_kind",), f"{problem} Change this key, or remove it.")])


def _two_values(column: Column) -> dict[str, float]:
    """Each one's name and what the column holds for it; nothing unless there are just two."""
    values = column.values
    if len(np.unique(values[:64])) > 2:
        return {}
    low, high = values.min(), values.max()
    if low == high or ((values != low) & (values != high)).any():
        return {}
    if column.kind == "category":
        return {column.levels[code]: code for code in (low, high)}
    return {f"{value:.15g}": value for value in (low, high)}


def _as_binary(
    config: Config, dataset: Dataset, held: dict[str, float], former_event: str | None
) -> tuple[Dataset, Structure]:
    column = dataset.columns[dataset.target]
    event = _event(config, column, held, former_event)
    (other,) = set(held) - {event}
    reading = column.reading
    if column.kind == "category":
        reading = ColumnReading(name=column.name, kind="number", markers=reading.markers)
    outcomes = Column(reading, (column.values == held[event]).astype(float))
    uses = [
        use.model_copy(update={"reading": reading}) if use.role == "target" else use
        for use in dataset.uses
    ]
    table = replace(dataset.table, columns=dataset.columns | {column.name: outcomes})
    structure = Structure(target_kind="binary", lower=0, upper=1, event=event, other=other)
    return replace(dataset, table=table, uses=uses), structure


def _event(config: Config, column: Column, held: dict[str, float], former: str | None) -> str:
    options = config.columns.get(column.name)
    if asked := options and options.event:
        if found := find_name(asked, held):
            return found
        problem = f"'{asked}' is not a value of the target. {suggest(asked, held)}"
        raise config.document.error([(("columns", column.name, "event"), problem)])
    affirming = [name for name in held if fold_name(name) in YES]
    if len(affirming) == 1:
        return affirming[0]
    if former in held:  # which is rarer can change overnight
        return former
    return min(sorted(held), key=lambda name: np.count_nonzero(column.values == held[name]))


def _found(config: Config, column: Column, times: Floats | None) -> Structure:
    y = column.values
    if y.min() < 0:
        return Structure()
    is_named_a_share = _is_named_a_share(config, column)
    highest = y.max()
    limit = _whole_of(config, column)
    is_a_change = _is_named_a_change(config, column) and not _piles_up_at(y, limit)
    may_be_a_share = highest <= limit and not is_a_change
    if may_be_a_share and (is_named_a_share or _crowds_against(y, limit)):
        return Structure(target_kind="share", lower=0, upper=limit)
    is_whole = (y[:64] % 1 == 0).all() and (y % 1 == 0).all()
    starts_near_zero = y.min() <= max(1, NEAR_ZERO * highest)
    is_count = is_whole and starts_near_zero and not column.reading.symbol
    is_count = is_count and np.median(y) <= MAX_TYPICAL_COUNT
    kind: TargetKind = "count" if is_count else "number"
    lower, upper = _ends_of_a_scale(y, times) if is_whole else (0, None)
    return Structure(target_kind=kind, lower=lower, upper=upper)


def _open_at_limits(found: Structure, column: Column) -> Structure:
    """Cells such as 5+ or >100 pile up as the end of a scale does, but say that it goes on."""
    if column.sides is None:
        return found
    if (column.values[column.sides < 0] <= 0).any():
        return Structure()
    if found.upper is None or not (column.values[column.sides > 0] >= found.upper).any():
        return found
    return Structure(target_kind="count" if found.target_kind == "count" else "number", lower=0)


def _ends_of_a_scale(y: Floats, times: Floats | None) -> tuple[float, float | None]:
    """A count tails off, but a rating stops with its last point well filled."""
    if y.max() > LONGEST_SCALE:
        return 0, None
    counts = np.bincount(y.astype(int))
    if len(counts) < SHORTEST_SCALE or not counts[-SHORTEST_SCALE:].all():
        return 0, None

    def stops_short(last: int, neighbour: int) -> bool:
        return bool(last * min(last / max(neighbour, 1), 1) >= ROWS_DUE_BEYOND)

    in_order = y if times is None else y[np.argsort(times, kind="stable")]
    has_grown = len({half.max() for half in np.array_split(in_order, 2)}) > 1
    if has_grown or not stops_short(counts[-1], counts[-2]):
        return 0, None
    return int(not counts[0] and stops_short(counts[1], counts[2])), len(counts) - 1


def _is_named_a_share(config: Config, column: Column) -> bool:
    label, unit = config.label_and_unit(column.reading)
    is_unbounded = UNBOUNDED_NAME.search(f"{column.name}; {label}; {unit}")
    return says_share(description(column.name, label, unit)) and not is_unbounded


def _is_named_a_change(config: Config, column: Column) -> bool:
    label, _ = config.label_and_unit(column.reading)
    names = words_of(column.name), words_of(label)
    return any(CHANGE_NAME.search(each) and not ENDS_AS_A_SHARE.search(each) for each in names)


def _piles_up_at(y: Floats, limit: float) -> bool:
    nearest = y[y < limit].max(initial=-np.inf)
    return bool(np.count_nonzero(y == limit) > PILED_UP * np.count_nonzero(y == nearest))


def _crowds_against(y: Floats, limit: float) -> bool:
    """So many rows would not stop just short of a round number by chance."""
    at_it = np.count_nonzero(y == limit)
    near_it = np.count_nonzero(y >= limit - NEAR * (limit - y.min()))
    return bool(at_it >= ROWS_AT_A_LIMIT or near_it >= ROWS_NEAR_A_LIMIT)


def _whole_of(config: Config, column: Column) -> int:
    """A unit or label that says percent is believed. A `win_pct` under 1 is mostly a fraction."""
    label, unit = config.label_and_unit(column.reading)
    return 1 if column.values.max() <= 1 and not says_percent(words_of(unit or label)) else 100


def _given(config: Config, column: Column) -> Structure:
    kind, y = config.target_kind, column.values
    if kind == "number":
        return Structure()
    if y.min() < 0:
        raise _mistake(config, f"the target goes down to {y.min():g}, and {kind}s stop at 0.")
    if kind != "share":
        return Structure(target_kind="count" if kind == "count" else "number", lower=0)
    if y.max() > 100:
        raise _mistake(config, f"the target goes up to {y.max():g}, and shares stop at 1 or 100.")
    return Structure(target_kind="share", lower=0, upper=_whole_of(config, column))
