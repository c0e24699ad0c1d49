import pytest

from reportgen.core.text import decode_text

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
        ("cp949", "매출액 몸무게 강남구"),
        ("cp1252", "Zürich café"),
        ("utf-16", "a 上上 층"),
        ("utf-16-le", "a é"),
    ],
)
def test_one_word_is_enough(template, encoding, words):
    for text in map(template.format, words.split()):
        assert decode_text(text.encode(encoding)) == text
