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


@pytest.mark.parametrize(
    ("around", "between", "place"),
    [
        ("[\n%s\n]", ",\n", "item 3 of its list"),
        ('{"rows": [\n%s\n]}', ",\n", "item 3 of its list"),
        ("%s", "\n\n", "line 5"),
    ],
)
def test_a_bad_cell_is_placed_by_what_its_file_counts(read, around, between, place):
    days = ["2024-01-30", "2024-01-31", *(f"{day}/2/2024" for day in range(1, 29))]
    rows = between.join(f'{{"day": "{day}", "y": {at}}}' for at, day in enumerate(days))
    with pytest.raises(DataError, match=f", {place}, column 'day'"):
        read(around % rows, columns={"day": {"date_format": "%Y-%m-%d"}})
