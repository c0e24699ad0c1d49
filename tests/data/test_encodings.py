import pytest

from reportgen.core.text import decode_text, detect_encoding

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
def test_a_korean_target_settles_a_word_that_could_be_in_another_script(template, word):
    assert detect_encoding(template.format(word).encode("cp949"), word) == "cp949"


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
