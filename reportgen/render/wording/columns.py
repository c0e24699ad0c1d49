"""A table's columns in the report's language: their labels, units, values, levels and terms."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from reportgen.config.schema import Config
from reportgen.config.source import ColumnOptions
from reportgen.core.change_form import ChangeForm, change_form
from reportgen.core.names import find_name
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.core.terms import INTERCEPT, MISSING_LEVEL, OTHER_LEVEL, STEP_FROM, SimpleTerm
from reportgen.render.wording import myriads, numbers
from reportgen.render.wording.phrases import Wording, singular

QUARTERS, MONTHS = 4, 12
_LEADING_UNITS = ("$", "€", "£", "¥", "₩")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class ColumnWording:
    def __init__(self, record: Result | Overview, config: Config) -> None:
        self.record = record
        self.say = Wording(config.language, config.report.templates)
        self.columns = {column.name: column for column in record.data.columns}
        self._terms = {term.name: term for term in record.terms}
        self._options = {find_name(name, self.columns): o for name, o in config.columns.items()}
        self._is_a_share = config.target_kind == "share"
        steps = record.data.source.steps
        self.flags = {name for name, s in steps.derived.items() if s.is_test} if steps else set()

    @cached_property
    def target(self) -> str:
        return self.label(self.record.data.target)

    @property
    def is_binary(self) -> bool:
        return self.record.structure.target_kind == "binary"

    @cached_property
    def outcomes(self) -> dict[str, str]:
        """A binary target's `event` and `other` value, as readers see them."""
        structure, target = self.record.structure, self.record.data.target
        return {key: self.level(getattr(structure, key), target) for key in ("event", "other")}

    def label(self, column: str) -> str:
        options = self._options.get(column) or ColumnOptions.model_construct()
        return (
            options.label
            or (column in self.columns and self.columns[column].reading.label)
            or unicodedata.normalize("NFC", " ".join(column.split()))
            or self.say("report.unnamed")
        )

    def labels(self, columns: Sequence[str], most: int = 5) -> str:
        return self.say.listing(map(self.label, columns), most)

    def unit(self, column: str | None = None) -> str:
        name = self.record.data.target if column is None else column
        if self.is_binary and name == self.record.data.target:
            return ""
        options = self._options.get(name)
        named = myriads.multiple_in(self.label(name)) if self.say.counts_in_myriads else ""
        return (options and options.unit) or self.columns[name].reading.symbol or named

    @cached_property
    def _multiples(self) -> list[str]:
        """The units, such as 만 원, that amounts are not said in."""
        units = dict.fromkeys(map(self.unit, self.columns)) if self.say.counts_in_myriads else {}
        return [unit for unit in units if myriads.Unit.read(unit).times > 1]

    def _counted(self, text: str, column: str | None) -> tuple[str, str]:
        """A written number of a column's unit, and that unit, as the language says them."""
        unit = self.unit(column)
        if self.say.counts_in_myriads and (count := myriads.Unit.read(unit).count(text)):
            return count, myriads.Unit.read(unit).base
        return text, unit

    def without_unit(self, text: str, column: str | None = None) -> str:
        """For a number that stands near one from `with_unit`, and must be on its scale."""
        return self._counted(text, column)[0]

    def with_unit(self, text: str, column: str | None = None, difference: bool = False) -> str:
        text, unit = self._counted(text, column)
        if not unit or text == numbers.UNDEFINED:
            return text
        if unit in _LEADING_UNITS:
            return re.sub("^−?", lambda sign: sign[0] + unit, text, count=1)
        if unit == "%":
            return self.say("unit.points", number=text) if difference else f"{text}%"
        if text.endswith(myriads.NAMES[1:]):
            return f"{text} {unit}"
        unit = singular(unit) if text.lstrip("−") == "1" else unit
        return text + ("" if re.match("[가-힣°℃]", unit) else "\xa0") + unit

    def amount(self, value: float, digits: int = 3) -> str:
        """A difference in the target, for prose."""
        if self.is_binary:
            return self.say("unit.points", number=numbers.rounded(100 * value, digits - 1))
        return self.difference(numbers.rounded(value, digits))

    def difference(self, text: str) -> str:
        if self.record.forecast and self.change_form == "points" and text != numbers.UNDEFINED:
            return self.say("unit.points", number=text)
        return self.with_unit(text, difference=True)

    @cached_property
    def change_form(self) -> ChangeForm:
        return change_form(self.record, self.target, self.unit(), self._is_a_share)

    def value(self, value: float, column: str | None = None, digits: int = 3) -> str:
        """A value of a column, for prose."""
        summary = self.columns[self.record.data.target if column is None else column]
        value = float(value)
        if summary.reading.birth_date:
            return numbers.day(value).partition("-")[0]
        if summary.kind == "date":
            return numbers.day(value, summary.reading.time_of_day)
        if value.is_integer() and (month := self._month(int(value), column)):
            return month
        is_named = column in self.flags or self._own_label(f"{value:g}", column)
        if is_named and value.is_integer():
            return self.say("level.quoted", level=self.level(f"{value:.0f}", column))
        digits = max(digits, numbers.digits_to_tell_apart(summary.q1, summary.q3))
        text = numbers.trimmed(value, digits)
        if numbers.are_years(summary.min, summary.max):
            text = text.replace(",", "")
        return self.with_unit(text, column)

    def _month(self, number: int, column: str | None) -> str:
        """Where the column is the month that goes with a year."""
        is_month = column is not None and self._is_month(column) and 1 <= number <= MONTHS
        return self.say(f"month.{number}") if is_month else ""

    def _is_month(self, column: str) -> bool:
        is_a_part = column in self.record.structure.time_parts[:1]
        return is_a_part and QUARTERS < self.columns[column].max <= MONTHS

    def names_times(self, column: str) -> bool:
        """Its values read as times by themselves, as June and 2014 do."""
        summary = self.columns[column]
        is_year = summary.kind == "number" and numbers.are_years(summary.min, summary.max)
        return self._is_month(column) or (is_year and column == self.record.structure.time)

    def own_levels(self, column: str | None) -> dict[str, str]:
        """The names that the config gives to its values."""
        return self._options[column].levels if column in self._options else {}

    def titled(self, text: str, column: str | None = None) -> str:
        """An axis or a heading, with the unit of a column (the target by default)."""
        unit = self.unit(column)
        is_said = re.search(rf"(?<![^\s()\[\]:]){re.escape(unit)}(?![^\s()\[\]])", text)
        return f"{text} ({unit})" if unit and not is_said else text

    def column_title(self, column: str) -> str:
        return self.titled(self.label(column), column)

    def level(self, level: str | None, column: str | None = None) -> str:
        special = {MISSING_LEVEL: "level.missing", OTHER_LEVEL: "level.other"}
        if level in special:
            return self.say(special[level])
        if column in self.columns and self.columns[column].reading.private:
            return self.say("level.private")
        if column in self.columns and self.columns[column].kind == "date":
            return self.say.phrases.get(f"term.{level}", level or "")
        level = level or ""
        flag = {"1": "level.yes", "0": "level.no"}.get(level) if column in self.flags else None
        return self._own_label(level, column) or (self.say(flag) if flag else level)

    def _own_label(self, level: str, column: str | None) -> str | None:
        return self._options[column].label_of_level(level) if column in self._options else None

    def term(self, name: str) -> str:
        if name == INTERCEPT:
            return self.say("term.intercept")
        term = self._terms.get(name)
        if term is None or term.kind == "parameter":
            return self.label(name) if term is None and name in self.columns else name
        if term.factors:
            return " × ".join(map(self._simple_term, term.factors))
        if term.kind == "product":
            return " × ".join(
                self.label(column) + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")
                for column, power in term.powers
            )
        return self._simple_term(term)

    def _simple_term(self, term: SimpleTerm) -> str:
        if term.kind in ("number", "function"):
            return self.label(term.name) if term.kind == "number" else term.name
        if term.kind == "level":
            part = self.level(term.part, term.column)
        elif (day := str(term.part).removeprefix(STEP_FROM)) != term.part:
            part = self.say("term.step", day=day)
        else:
            part = self.say(f"term.{term.part}")
        return f"{self.label(term.column or '')}[{part}]"
