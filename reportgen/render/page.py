"""One rendering of one result."""

from functools import cached_property
from typing import Any

from reportgen.config.schema import Config
from reportgen.core.charts import Charts
from reportgen.core.conclusions import Conclusions
from reportgen.core.names import find_name
from reportgen.core.result import ModelResult, Result
from reportgen.features.model_formula import columns_of, formula_of
from reportgen.features.notation import Name
from reportgen.models.catalogue import BLEND, FORMULA_TYPES
from reportgen.render.base_page import BasePage
from reportgen.render.wording import numbers


class Page(BasePage):
    def __init__(
        self,
        result: Result,
        conclusions: Conclusions,
        charts: Charts,
        config: Config,
        whole: bool = False,
    ) -> None:
        super().__init__(result, config, whole)
        self.result, self.conclusions, self.charts = result, conclusions, charts
        self.quantile = result.winner.quantile  # where the report is about one
        if self.quantile or result.winner.link:
            self._reword("as_quantile." if self.quantile else f"as_{result.winner.link}.")

    def _reword(self, prefix: str) -> None:
        """Some phrases have another form for such a model."""
        phrases = self.say.phrases
        own = [key for key in phrases if key.startswith(prefix)]
        phrases.update({key.removeprefix(prefix): phrases[key] for key in own})

    @cached_property
    def predicted(self) -> str:
        return self.predicted_at(self.result.winner.share)

    @cached_property
    def subject(self) -> str:
        """`predicted`, as a sentence names it."""
        if share := self.result.winner.share:
            return self.say("quantile.subject", target=self.target, aim=self.share(share))
        if self.is_binary:
            return self.say("target.the_chance", target=self.target, event=self.outcomes["event"])
        return self.predicted

    @property
    def title(self) -> str:
        key = "focus.title" if self.focus else "report.title"
        key = "forecast.title" if self.result.forecast else key
        return self.config.title or self.say(key, target=self.target, column=self.focus)

    @cached_property
    def focus(self) -> str:
        return self.label(self.result.focus.column) if self.result.focus else ""

    @cached_property
    def codes(self) -> set[str]:
        """The numbers that the models read only as levels, so that their size means nothing."""
        models = [*self.result.contenders, *self.result.apart]
        if not all(each.formula and each.type in FORMULA_TYPES for each in models):
            return set()
        features = [name for name, each in self.columns.items() if each.role == "feature"]
        variables = [
            variable
            for each in models
            for variable in formula_of(str(each.formula), features, self._spelled).variables
        ]
        levels = [v for v in variables if v.role == "levels" and isinstance(v.value, Name)]
        names = set(columns_of(levels)) - set(columns_of(set(variables) - set(levels)))
        return {name for name in features if name in names and self.columns[name].kind == "number"}

    def _spelled(self, typed: str) -> str:
        return find_name(typed, self.columns) or typed

    def settings(self, model: ModelResult) -> str:
        if model.type == BLEND:
            shares = model.params.items()
            return ", ".join(f"{self.model(name)}\xa0{numbers.percent(w)}" for name, w in shares)
        parts = [f"{name}\xa0{self.setting(value)}" for name, value in model.params.items()]
        if (
            model.target_transform
            and f"{model.target_transform}(" not in str(model.formula).split("~")[0]
        ):
            parts.append(self.say("models.transformed", transform=model.target_transform))
        return ", ".join(filter(None, [model.formula, *parts]))

    def setting(self, value: Any) -> str:
        if isinstance(value, float):
            # 0.9999 must not read as 1.
            digits = numbers.digits_to_tell_apart(value, 1) if value < 1 else 3
            return numbers.trimmed(value, digits)
        return str(value).lower() if isinstance(value, bool) else str(value)

    def place(self, row: int, file: str | None) -> str:
        return f"{file}:{row}" if file else str(row)
