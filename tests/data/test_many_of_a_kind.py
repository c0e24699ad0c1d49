"""Work that is done for each column or name is not done for each pair of them."""

from unittest import mock

import numpy as np
import pytest

from reportgen.config import references
from reportgen.config.document import MAX_MISTAKES, read_document
from reportgen.core.errors import ConfigError
from reportgen.core.reading import ColumnReading
from reportgen.core.table import Column
from reportgen.data.roles import same_people
from reportgen.data.roles.years import year_clocks


def test_clocks_do_not_multiply():
    def count(width):
        kinds = {"year": np.arange(2001.0, 2013), "month": np.arange(1.0, 13)}
        names = {f"{kind} {at}": kinds[kind] for kind in kinds for at in range(width)}
        columns = {n: Column(ColumnReading(name=n, kind="number"), v) for n, v in names.items()}
        return len(list(year_clocks(columns)))

    assert count(1) == 2
    assert count(100) == count(50)


def test_a_repeat_is_found_among_many_private_columns_in_few_comparisons():
    codes = np.random.default_rng(0).integers(0, 5, (300, 60))
    codes[-1] = codes[-2]
    people = [
        Column(ColumnReading(name=f"id{at}", kind="category"), values, tuple("abcde"))
        for at, values in enumerate(codes)
    ]
    with mock.patch.object(same_people, "_follows", wraps=same_people._follows) as follows:
        assert same_people.repeats_of(people, set()) == {"id299"}
    assert follows.call_count < 40 * len(people)


def test_only_the_mistakes_that_are_shown_get_a_suggestion():
    found = references.column_mistakes({"features": [f"aera{at}" for at in range(80)]}, ["area"])
    assert len(found) == 80
    assert sum(references.ENCODING_HINT in text for _, text in found) == MAX_MISTAKES


@pytest.mark.parametrize("escape", ["U00110000", "UFFFFFFFF"])
def test_an_escape_beyond_unicode_is_named_by_its_line(tmp_path, escape):
    (tmp_path / "c.yaml").write_text(f'target: y\ndata: "\\{escape}"\n')
    with pytest.raises(ConfigError, match=r"c\.yaml:2: .*single quotes"):
        read_document(tmp_path / "c.yaml")
