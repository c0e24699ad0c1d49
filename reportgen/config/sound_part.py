"""What is left of a faulty config without its faults, so that the rest can be checked too."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from reportgen.config.document import Faults, Mistake, Place, map_scalars
from reportgen.config.mistakes import schema_mistake
from reportgen.config.schema import Config
from reportgen.models.catalogue import AUTO

UNKNOWN_TARGET = "unknown"


@dataclass(frozen=True)
class SoundPart:
    config: Config
    mistakes: list[Mistake]  # against the schema
    faults: Faults  # the values that were left out; an unknown key is no loss


def sound_part(
    values: dict[str, Any], validate: Callable[[dict[str, Any]], Config], unset: Iterable[Place]
) -> SoundPart:
    """Leaves out each faulty key until the rest is valid. `unset` lack a variable's value.

    A section's own rules run only once its keys are valid, and so in a later round.
    """
    values = map_scalars(values, lambda value, _: value)
    to_drop, mistakes = list(unset), list[Mistake]()
    faults = Faults(to_drop)
    while True:
        try:
            config = validate(values)
        except ValidationError as error:
            found = [(each["type"], *schema_mistake(each)) for each in error.errors()]
            mistakes += [(place, text) for _, place, text in found if not faults.touch(*place)]
            faults.add(place for kind, place, _ in found if kind != "extra_forbidden")
            to_drop += [place for _, place, _ in found]
        if not to_drop:
            return SoundPart(config, mistakes, faults)
        while to_drop:
            _drop(values, to_drop.pop())
        known = {key: value for key, value in values.items() if key in Config.model_fields}
        values = {"target": UNKNOWN_TARGET} | known


def _drop(values: dict[str, Any], place: Place) -> None:
    """Removes the innermost key on the way to `place`. The models keep their positions."""
    holder: Any = {}
    innermost: Any = None
    node: Any = values
    for key in place:
        if isinstance(node, dict) and key in node:
            holder, innermost, node = node, key, node[key]
        elif isinstance(node, list) and key in range(len(node)):
            if node is values.get("models"):
                holder, innermost = node, key
            node = node[int(key)]
        elif key != 0:  # a list of one needs no brackets
            break
    if isinstance(holder, list):
        holder[innermost] = AUTO
    else:
        holder.pop(innermost, None)
