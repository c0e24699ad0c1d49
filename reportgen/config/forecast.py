"""The `forecast` section, and the keys that do not go with it."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, field_validator

from reportgen.config.document import Mistake
from reportgen.config.fields import Flag, Settings, Text, Texts, Whole
from reportgen.core.forecast import Combine, Unit
from reportgen.core.names import find_name
from reportgen.models.catalogue import AUTO

if TYPE_CHECKING:
    from reportgen.config.schema import Config

MAX_HORIZON = 1000
ONE_SERIES = "none"
SCORES = ("mse", "rmse", "mae", "mape", "msle", "r2", "coverage")
SECTIONS = ("summary", "forecast", "changes", "models", "accuracy", "checks", "data", "method")
REFUSED = {
    "scenarios": "a forecast's what-if is its rows with a blank target. Put the plan there.",
    "split": "a forecast is tested by backtests. Name its date in forecast.time.",
    "cv": "a forecast is tested by backtests, and has no folds to set.",
    "weights": "a forecast adds up its rows, and does not weigh them.",
    "exposure": "a forecast is of the target itself. Keep that column as an input.",
    "focus": "a forecast states no effects. Ask this in a config of its own.",
}


class Ahead(Settings):
    horizon: Annotated[Whole, Field(ge=1, le=MAX_HORIZON)] = Field(
        description="How many periods to forecast."
    )
    time: Text | None = Field(None, description="The date or year column. Found by default.")
    per: Texts | None = Field(None, description="What tells the series apart, or none. Found.")
    every: Unit | None = Field(None, description="The period. By default, that of the rows.")
    combine: Combine | None = Field(
        None, description="Whether values add up, or are averaged. Found."
    )
    gaps: Literal["zero", "unknown"] | None = Field(
        None, description="What a period without a row means. Found by default."
    )
    unfinished: Flag | None = Field(
        None, description="Whether the last period is still being filled. Found by default."
    )
    holidays: Text | None = Field(None, description="A country such as KR, or a part: US-TX.")

    @field_validator("holidays")
    @classmethod
    def _known_place(cls, place: str | None) -> str | None:
        if place is None:
            return None
        import holidays

        country, _, part = place.strip().partition("-")
        known = holidays.list_supported_countries()
        if country.upper() not in known:
            raise ValueError("should be a country's ISO code, such as US, GB or KR.")
        parts = {each.upper(): each for each in known[country.upper()]}
        if part and part.upper() not in parts:
            raise ValueError(f"{country.upper()} has these parts: {', '.join(parts) or 'none'}.")
        return "-".join(filter(None, [country.upper(), parts.get(part.upper())]))

    @property
    def keys(self) -> list[str]:
        return [] if self.per == [ONE_SERIES] else self.per or []

    def bound(self, bind: Callable[[str], str]) -> Self:
        """With its columns spelled as the table spells them."""
        per = list(dict.fromkeys(map(bind, self.keys))) if self.keys else self.per
        return self.model_copy(update={"time": self.time and bind(self.time), "per": per})


def series_conflicts(
    ahead: Ahead, groups: str | None, spell: Callable[[str], str]
) -> Iterator[Mistake]:
    """A forecast's rows repeat by its series, so both keys must say the same."""
    if groups and ahead.per and spell(groups) not in map(spell, ahead.per):
        yield ("groups",), "a forecast's rows repeat by forecast.per, which differs. Keep one."


def forecast_conflicts(config: "Config") -> Iterator[Mistake]:
    if config.forecast is None:
        return
    for key, reason in REFUSED.items():
        if key in config.model_fields_set and getattr(config, key):
            yield (key,), f"does not go with `forecast`: {reason} Remove this key."
    if any(spec.type != AUTO or spec.features for spec in config.models):
        yield ("models",), "a forecast chooses among its own methods by backtests. Remove this key."
    if config.target_kind == "binary":
        yield ("target_kind",), "a forecast is of an amount or a count. Remove this key."
    if config.target_kind == "number":
        problem = "a forecast goes below 0 only for a series that has done so. Remove this key."
        yield ("target_kind",), problem
    if "confidence" in config.intervals.model_fields_set:
        problem = "a forecast has only ranges, which intervals.prediction sets. Remove this key."
        yield ("intervals", "confidence"), problem
    if config.compute.scheduler:
        yield ("compute", "scheduler"), "a forecast uses no cluster. Remove this key."
    for name, options in config.columns.items():
        if options.reference:
            yield ("columns", name, "reference"), "a forecast compares no levels. Remove this key."
    target = find_name(config.target, config.columns)
    if target and (config.columns[target].event or "1").lower() not in ("1", "true"):
        problem = "a forecast adds up the target's own numbers. Derive a column of 1 and 0."
        yield ("columns", target, "event"), problem
    for bound in ("min", "max"):
        for score in sorted(set(getattr(config.gate, bound)) - set(SCORES)):
            yield ("gate", bound, score), f"a forecast is scored by {', '.join(SCORES)}. Use one."
