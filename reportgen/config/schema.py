"""The config as a whole."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator

from reportgen.config.candidates import ModelSpec
from reportgen.config.document import Document
from reportgen.config.fields import (
    LocalPath,
    Number,
    OneOrMore,
    Settings,
    Text,
    Texts,
    Whole,
    typed,
)
from reportgen.config.forecast import Ahead
from reportgen.config.nightly import Email, Schedule
from reportgen.config.notify import Hooks
from reportgen.config.segments import By
from reportgen.config.source import ColumnOptions, Source
from reportgen.config.steps import Expression
from reportgen.core.formats import Format
from reportgen.core.reading import ColumnReading
from reportgen.core.record import FindingCode, MetricName, TargetKind
from reportgen.models.catalogue import AUTO

MAX_MODELS = 50
NO_GROUPS = "none"
MAX_DERIVED = 500

Language = Literal["en", "ko"]
SectionName = Literal[
    "summary",
    "contents",
    "forecast",
    "changes",
    "focus",
    "drivers",
    "scenarios",
    "models",
    "accuracy",
    "checks",
    "coefficients",
    "data",
    "method",
]
Level = Annotated[Number, Field(ge=0.5, lt=1)]
Thresholds = dict[Literal[MetricName, "adj_r2", "brier", "auc", "coverage"], Number]


class Split(Settings):
    method: Literal["auto", "random", "time", "group"] = "auto"
    column: Text | None = Field(None, description="What orders or groups the rows.")
    test_size: Annotated[Number, Field(ge=0, le=0.9)] = 0.2
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 42


class CrossValidation(Settings):
    folds: Annotated[Whole, Field(ge=2, le=1000)] = 5
    metric: MetricName | None = Field(None, description="rmse, or log_loss for two values.")


class Output(Settings):
    dir: LocalPath | None = Field(None, description="By default, reports/<config name>.")
    formats: Annotated[list[Format], Field(min_length=1), OneOrMore] = Field(["html", "pdf"])
    keep: Literal["all"] | int = Field("all", description="How many runs to keep.")

    @field_validator("keep", mode="before")
    @classmethod
    def _all_or_count(cls, value: Any) -> Any:
        value = typed(value)
        if value != "all" and (type(value) is not int or value < 1):
            raise ValueError("should be 'all' or a number of runs, 1 or more.")
        return value


class Look(Settings):
    author: Text | None = None
    logo: LocalPath | None = Field(None, description="A PNG, JPEG or SVG file.")
    accent: Text = Field("#1f5f8b", description="A colour as '#rrggbb', in quotes.")
    paper: Literal["A4", "Letter", "Legal", "A3"] = "A4"
    sections: Annotated[Texts, Field(min_length=1)] | None = Field(
        None, description="Which sections appear, in order."
    )
    templates: LocalPath | None = Field(None, description="Shadows the built-in templates.")
    docx_template: LocalPath | None = Field(None, description="A .docx or .dotx file to fill.")
    pptx_template: LocalPath | None = Field(None, description="A .pptx or .potx file to fill.")

    @field_validator("accent")
    @classmethod
    def _colour(cls, value: str) -> str:
        if value[0] != "#" or len(value) != 7 or value[1:].lower().strip("0123456789abcdef"):
            raise ValueError("should be a colour such as '#1f5f8b', in quotes.")
        return value


class Intervals(Settings):
    prediction: Level = 0.9
    confidence: Level = 0.95


class GateRules(Settings):
    min: Thresholds = Field({}, description="Lowest acceptable test scores.")
    max: Thresholds = Field({}, description="Highest acceptable test scores.")
    accept: Annotated[list[FindingCode], OneOrMore] = Field(
        [], description="Critical findings that do not hold the mail."
    )


class Compute(Settings):
    jobs: Annotated[Whole, Field(ge=1, le=1024)] | None = Field(
        None, description="How many cores to use; all by default."
    )
    scheduler: Text | None = Field(None, description="The address of a Dask scheduler.")


class Config(Settings):
    title: Text | None = None
    language: Language = "en"
    data: Source = Field(default_factory=Source)
    target: Text = Field(description="The column to predict.")
    target_kind: Literal[TargetKind, "amount"] | None = Field(None, description="Found by default.")
    weights: Text | None = Field(None, description="A column that says how much each row counts.")
    exposure: Text | None = Field(None, description="The target is a count per unit of this.")
    where: Expression | None = Field(None, description="The rows to use, as in price > 0.")
    derive: Annotated[dict[Text, Expression], Field(max_length=MAX_DERIVED)] = Field(
        {}, description="New columns, as in {unit_price: price / litres}."
    )
    features: Annotated[Texts, Field(min_length=1)] | None = Field(
        None, description="By default, every usable column."
    )
    exclude: Texts = Field([])
    groups: Text | None = Field(None, description="What the rows repeat by, or none. Found.")
    focus: Text | None = Field(None, description="The column whose effect page one gives.")
    columns: dict[str, ColumnOptions] = Field({})
    forecast: Ahead | None = None
    by: By | None = Field(None, description="A report for each value, and an overview.")
    split: Split = Field(default_factory=Split)
    cv: CrossValidation = Field(default_factory=CrossValidation)
    models: Annotated[list[ModelSpec], Field(min_length=1, max_length=MAX_MODELS), OneOrMore] = (
        Field(default_factory=lambda: [ModelSpec(type=AUTO)])
    )
    scenarios: Annotated[dict[str, dict[str, Text]], Field(max_length=100)] = Field(
        {}, description="Named what-if inputs; other columns take typical values."
    )
    output: Output = Field(default_factory=Output)
    report: Look = Field(default_factory=Look)
    intervals: Intervals = Field(default_factory=Intervals)
    gate: GateRules = Field(default_factory=GateRules)
    compute: Compute = Field(default_factory=Compute)
    schedule: Schedule | None = None
    email: Email | None = None
    notify: Hooks = Field([], description="The Slack, Teams and other webhooks to post to.")

    _document: Document = PrivateAttr(default_factory=Document)

    @field_validator("forecast")
    @classmethod
    def _shares_do_not_add_up(cls, ahead: Ahead | None, info: ValidationInfo) -> Ahead | None:
        if ahead and ahead.combine is None and info.data.get("target_kind") == "share":
            return ahead.model_copy(update={"combine": "mean"})
        return ahead

    @property
    def document(self) -> Document:
        """The file behind this config: its path, line numbers and secrets."""
        return self._document

    def label_and_unit(self, reading: ColumnReading) -> tuple[str, str]:
        """A column's, from the config or else from the table. Either may be empty."""
        options = self.columns.get(reading.name)
        label, unit = (options.label, options.unit) if options else (None, None)
        return label or reading.label or "", unit or reading.symbol or ""

    @property
    def has_channels(self) -> bool:
        return bool(self.email or self.notify)

    @property
    def output_dir(self) -> Path:
        return self.output.dir or self.document.default_output_dir

    @property
    def may_meet_other_jobs(self) -> bool:
        """Dicts share a default folder. With readers, a strange table must pass for a bad load."""
        is_default = self.output_dir.is_relative_to(self.document.default_output_dir)
        return self.document.path is None and is_default and not self.has_channels
