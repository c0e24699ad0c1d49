"""A stored field is never removed, renamed or newly required within one format.

`python -m tests.nightly.test_declared_format` pins new optional fields, or a new format.
"""

import json
from pathlib import Path
from typing import get_args

import pytest

from reportgen.core.charts import Charts
from reportgen.core.letter import FailedRun, Letter, RunSummary
from reportgen.core.model_format import SavedModel
from reportgen.core.record import FORMAT_VERSION, Record
from reportgen.core.result import Result
from reportgen.core.segments import Overview
from reportgen.delivery.record import DeliveryRecord

PINNED = Path(__file__).with_name(f"format_{FORMAT_VERSION}_fields.json")
FILES = (Result, SavedModel, Charts, RunSummary, Letter, FailedRun, DeliveryRecord, Overview)


def records_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Record):
        annotation.model_rebuild()  # resolves any type that is named before it is defined
        yield annotation
        inner = [field.annotation for field in annotation.model_fields.values()]
    else:
        inner = get_args(annotation)
    for each in inner:
        yield from records_in(each)


def fields_of(record):
    fields = {"required": [], "optional": []}
    for name, field in sorted(record.model_fields.items()):
        fields["required" if field.is_required() else "optional"].append(field.alias or name)
    return fields


def declared():
    records = {record for file in FILES for record in records_in(file)}
    by_name = {record.__name__: fields_of(record) for record in records}
    assert len(by_name) == len(records), "two stored records share a name"
    return dict(sorted(by_name.items()))


def breaks(pinned, now):
    """A record that is new may require what it likes, since no stored file holds one."""
    found = []
    for record, before in pinned.items():
        if record not in now:
            found.append(f"{record} is gone")
            continue
        required, optional = now[record]["required"], now[record]["optional"]
        for name in before["required"] + before["optional"]:
            if name not in required + optional:
                found.append(f"{record}.{name} is gone")
        found += [
            f"{record}.{n} is newly required" for n in required if n not in before["required"]
        ]
    return found


def test_files_stored_in_this_format_still_fit_its_records():
    assert PINNED.exists(), f"pin the new format: python -m {__name__}"
    found = breaks(json.loads(PINNED.read_text("utf-8")), declared())
    assert not found, "this needs a new FORMAT_VERSION, and a step in store/migrations.py"


@pytest.mark.parametrize(
    ("required", "optional", "expected"),
    [
        (["a"], ["b", "c"], []),
        ([], ["a", "b"], []),
        (["a"], [], ["Row.b is gone"]),
        (["a"], ["renamed"], ["Row.b is gone"]),
        (["a", "b"], [], ["Row.b is newly required"]),
        (["a", "c"], ["b"], ["Row.c is newly required"]),
    ],
)
def test_only_a_change_that_strands_stored_files_is_a_break(required, optional, expected):
    pinned = {"Row": {"required": ["a"], "optional": ["b"]}}
    now = {
        "Row": {"required": required, "optional": optional},
        "New": {"required": ["a"], "optional": []},
    }
    assert breaks(pinned, now) == expected
    assert breaks(pinned, {}) == ["Row is gone"]


if __name__ == "__main__":
    if PINNED.exists():  # pinning again must not hide a break
        test_files_stored_in_this_format_still_fit_its_records()
    lines = (f"  {json.dumps(name)}: {json.dumps(fields)}" for name, fields in declared().items())
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
