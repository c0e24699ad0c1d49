"""Who gets which segment's mail."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from reportgen.config.schema import Config
from reportgen.core.names import suggest
from reportgen.delivery.audience import Audience
from reportgen.store.segments import SegmentFolder
from reportgen.workflows.segments.stored import name_of

MAX_SUGGESTIONS = 20  # each one searches all the values


@dataclass(frozen=True)
class Readers:
    config: Config
    column: str
    addresses: dict[str, list[str]] = field(default_factory=dict)  # by the segment's folder
    values: dict[str, str] = field(default_factory=dict)  # the same, as the analyst wrote them

    @classmethod
    def of(cls, config: Config) -> Self:
        assert config.by
        column = config.by.column
        given = config.email and config.email.to_by
        if isinstance(given, Path):
            from reportgen.data.readers_table import read_readers

            rows = read_readers(given, column)
        else:
            rows = list((given or {}).items())
        readers = cls(config, column)
        for value, addresses in rows:
            known = readers.addresses.setdefault(name_of(column, value), [])
            known += [each for each in addresses if each not in known]
            readers.values[name_of(column, value)] = value
        return readers

    def audience(self, folder: SegmentFolder) -> Audience:
        """Also where nobody reads it, so that it can be held, released, and sent later."""
        return Audience.of_segment(self.config, folder.value, self.addresses.get(folder.name, []))

    def mismatches(self, values: Collection[str], reported: Collection[str]) -> list[str]:
        """Between `email.to_by` and the table's values, of which `reported` get a report."""
        if self.config.email is None or self.config.email.to_by is None:
            return []
        present = {name_of(self.column, value) for value in values}
        unmatched = [value for name, value in self.values.items() if name not in present]
        lines = [
            f"email.to_by: '{value}' matches no segment, so its readers get nothing. "
            + (suggest(value, values) if len(unmatched) <= MAX_SUGGESTIONS else "")
            for value in unmatched
        ]
        unread = [f"'{each}'" for each in reported if name_of(self.column, each) not in self.values]
        if unread:
            lines.append(
                f"email.to_by: no reader is named for {', '.join(sorted(unread))}. "
                "Add one, or write [] where none is wanted."
            )
        return [line.strip() for line in lines]
