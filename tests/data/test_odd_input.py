"""Odd input to the parsers gives a result or a message, and never a crash or a hang."""

import random
from contextlib import suppress

import pytest

from reportgen.config.load import load_config
from reportgen.core.errors import ConfigError, DataError
from reportgen.core.syntax import ExpressionError
from reportgen.features.notation import parse, written
from reportgen.features.variables import arithmetic
from reportgen.workflows.check import check_all

DATED = "y,x,shop,opened,closed\n" + "".join(
    f"{row * 7 % 11},{row % 5},{'ab'[row % 2]},2024-01-{row + 1:02},2024-01-{row + 3:02}\n"
    for row in range(12)
)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("a<br>&#1;b", "a \x01b"),
        ("a<span style='display: none'><b><sup>1</sup></b></span>b", "ab"),
        ("a<span style='DISPLAY: NONE'>9</span><i hidden>7</i>b", "ab"),
        ("a<div>b</div>c", "a b c"),
        ("<b>m</b><sup>2</sup>", "m2"),
        ("a <b>12</b><sup>1</sup>", "a 12[1]"),
        ("a<!-- c -->b<script>d</script>", "ab"),
    ],
)
def test_an_html_cell_is_read_as_it_is_shown(read, markup, shown):
    rows = "".join(f"<tr><td>{y}<td>{cell}" for y, cell in enumerate([markup, "z"] * 3))
    assert read(f"<table><tr><td>y<td>x{rows}</table>").columns["x"].levels == (shown, "z")


def test_an_arff_list_of_many_levels_is_judged_at_once(read):
    def arff(end):
        levels = ",".join(f"v{number}" for number in range(60))
        rows = "1,v1\n2,v2\n4,v1\n"
        return f"@relation r\n@attribute y real\n@attribute x {{{levels}{end}\n@data\n{rows}"

    for end in ("} % a remark", ", 'New York', \"it's\"}"):
        assert read(arff(end)).columns["x"].levels == ("v1", "v2")
    for end in ("", ",New York}"):
        with pytest.raises(DataError, match="line 3: is not valid ARFF"):
            read(arff(end))


def test_a_written_date_may_be_sought_among_date_columns(read):
    dataset = read(DATED, where="'2024-01-05' not in (opened, closed)")
    assert dataset.table.row_numbers.tolist() == [2, 3, 5, *range(7, 14)]


def test_check_shows_no_warning_of_a_library(save, recwarn):
    path = save("y,x,spare\n" + "".join(f"{n * 7 % 11},{n % 5},\n" for n in range(40)))
    topics = check_all(load_config({"data": path, "target": "y"}), None, None, send_test=False)
    next(topics)
    topic, is_sound, found = next(topics)
    assert (topic, is_sound) == ("data", True)
    assert "set aside: spare (empty)" in found
    assert not [each for each in recwarn if each.category is RuntimeWarning]


def random_text(draw, leaves, forms, depth=3):
    if not depth or draw.random() < 0.25:
        return draw.choice(leaves)
    return draw.choice(forms).format(*(random_text(draw, leaves, forms, depth - 1) for _ in "abc"))


def test_any_expression_gives_a_column_or_a_message(read):
    leaves = ["x", "shop", "opened", "2", "1e999", "'a'", "''", "'2024-01-05'", "'18:00'", "true"]
    forms = [f"{{}} {sign} {{}}" for sign in ("+", "-", "/", "^", "==", "<", "and")]
    forms += ["({})", "{} in ({}, {})", "if({}, {}, {})", "max({}, {})", "year({})", "not {}"]
    draw, derived = random.Random(0), 0
    for _ in range(100):
        with suppress(ConfigError):
            dataset = read(DATED, derive={"new": random_text(draw, leaves, forms, depth=2)})
            derived += dataset.uses[-1].reading.name == "new"
    assert derived > 20


def test_a_formulas_arithmetic_parses_again_as_it_is_written():
    leaves = ["x", "`a b`", "`a``b`", "2", "1e-7", "0.5"]
    forms = [f"{{}} {sign} {{}}" for sign in ("+", "-", "*", "/", "^", "<")]
    forms += ["({})", "-{}", "log({})", "pmax({}, {})"]
    draw, compared = random.Random(0), 0
    for _ in range(500):
        try:
            tree = arithmetic(parse(random_text(draw, leaves, forms)))
        except ExpressionError:
            continue
        assert arithmetic(parse(written(tree, quoting=True))) == tree
        compared += 1
    assert compared > 300
