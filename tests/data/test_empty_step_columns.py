import pytest

from reportgen.core.errors import DataError
from tests.support import linear_table, prepared_for


@pytest.mark.parametrize("where", ["note > 3", "note == 'a'", "note != 'a'"])
def test_where_names_a_column_that_is_empty(where):
    with pytest.raises(DataError, match="column 'note': has no values, but `where`"):
        prepared_for(linear_table().assign(note=None), where=where)
