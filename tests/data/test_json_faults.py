import pytest

from reportgen.core.errors import DataError

ROWS = '{"x": 1, "y": 2},\n{"x": 2, "y": 3}'
SPREAD = '[\n{\n"x": 1,\n"y": 2\n}\n]'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"[\n{ROWS},\n]", "line 3: .* character 17 .a comma after the last item"),
        (SPREAD.replace("2", "2,"), "line 4: .*a comma after the last item"),
        (f"[\n{ROWS} // the last\n]", "line 3: .* character 18 .a comment"),
        (f"// exported\n// by hand\n{SPREAD}", "line 1: .*a comment"),
        (f"```json\n{SPREAD}\n```", "line 1: .*a code fence"),
        (f"{SPREAD}\n```", "line 7: .*a code fence"),
        (f"[\n{ROWS}", "line 3: .*cut short"),
        (ROWS, "line 1: .*one list in"),
        (SPREAD.replace('"y"', "y"), "line 4: .*double quotes"),
        (SPREAD.replace("}", "}, 3"), "item 2 of its list: is not an object"),
    ],
)
def test_a_faulty_json_list_is_told_by_place_and_cause(read, content, message):
    with pytest.raises(DataError, match=message) as refusal:
        read(content)
    assert "one whole object" not in str(refusal.value)
