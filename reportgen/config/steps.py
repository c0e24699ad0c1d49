"""The `where` and `derive` keys."""

from typing import Annotated, Any

from pydantic import AfterValidator

from reportgen.config.fields import Text
from reportgen.core.expression import parse_expression
from reportgen.core.reading import Steps


def _well_formed(text: str) -> str:
    parse_expression(text)
    return text


Expression = Annotated[Text, AfterValidator(_well_formed)]


def masked_steps(steps: Steps | None) -> dict[str, Any]:
    """The keys as they may be stored: without the values of private columns."""
    keys: dict[str, Any] = {}
    if steps and steps.where:
        keys["where"] = steps.where.shown
    if steps and steps.derive:
        keys["derive"] = {name: step.shown for name, step in steps.derived.items()}
    return keys
