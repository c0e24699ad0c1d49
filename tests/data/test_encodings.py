import pytest

from reportgen.config.source import Source
from reportgen.core.reading import ColumnReading
from reportgen.core.text import decode_text, detect_encoding
from reportgen.data.batches import read_batches

TEMPLATES = [
    "{0},y\n" + "1.5,2\n2.25,3\n" * 40,
    "data: a.csv\ntarget: {0}\n",
    "place;y\n" + "{0};1,5\n" * 900,
]


@pytest.mark.parametrize("template", TEMPLATES, ids=["header", "config", "cells"])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "Łódź µg/m³ 매출액 café £12 −12 °C"),
        ("utf-8-sig", "a °C 층"),
        ("cp949", "매출액 강남구 서울 면적(㎡) 키(㎝)"),
        ("cp1252", "Zürich café £12 São °C SITUAÇÃO"),
        ("utf-16", "a 上上 층"),
        ("utf-16-le", "a é"),
        ("utf-16-be", "a"),
    ],
)
def test_one_word_is_enough(template, encoding, words):
    for text in map(template.format, words.split()):
        assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("template", TEMPLATES, ids=["header", "config", "cells"])
@pytest.mark.parametrize("word", ["前년도", "몸무게", "A등급", "월", "층"])
def test_expecting_korean_settles_a_word_that_could_be_in_another_script(template, word):
    assert detect_encoding(template.format(word).encode("cp949"), is_korean=True) == "cp949"


@pytest.mark.parametrize(("target", "language"), [("값", "en"), ("y", "ko")])
def test_a_korean_target_or_report_expects_a_korean_file(read, target, language):
    rows = [f"{'상중하'[row % 3]},{row}" for row in range(9)]
    content = "\n".join([f"x,{target}", *rows]).encode("cp949")
    assert read(content, target, language=language).columns["x"].levels == ("상", "중", "하")


def test_korean_levels_in_the_model_expect_korean_new_rows(save):
    source = Source(path=save("x\nA등급\n".encode("cp949")))
    expected = [ColumnReading(name="x", kind="category")]
    [batch] = read_batches(source, expected, {"x": ["B등급", "A등급"]})
    assert batch.columns["x"].values.tolist() == [1]


@pytest.mark.parametrize(
    ("encoding", "levels"),
    [
        ("cp1251", ("Запад", "Север", "Юг")),
        ("cp932", ("①北海道", "大阪府", "東京都")),
        ("gbk", ("上海", "北京", "广州")),
        ("cp949", ("똠방각하", "부산", "서울")),
    ],
)
def test_levels_in_other_scripts(read, encoding, levels):
    rows = [f"{levels[row % 3]},{row}" for row in range(9)]
    assert read("\n".join(["x,y", *rows]).encode(encoding)).columns["x"].levels == levels
