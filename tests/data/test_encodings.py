import pytest

from reportgen.core.text import decode_text

TEMPLATES = [
    "{0},y\n1,2\n2,3\n",
    "data: a.csv\ntarget: {0}\n",
    "x;y\n" + "12{0};1,5\n" * 900,
    "Wind speed,customer region\r\n" + "1.5,north\r\n" * 900 + "2.5,{0}\r\n",
]


@pytest.mark.parametrize("template", TEMPLATES, ids=range(len(TEMPLATES)))
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "n° Łódź ✓ ≥5 € µg/m³ 층 °C"),
        ("utf-8-sig", "a °C 층"),
        ("cp949", "매출액 몸무게 강남구"),
        ("cp1252", "£ Zürich café m²"),
        ("utf-16", "a 上上 층"),
        ("utf-16-le", "a é"),
    ],
)
def test_a_few_characters_are_enough(template, encoding, words):
    for text in map(template.format, words.split()):
        assert decode_text(text.encode(encoding)) == text


def test_a_long_big_endian_file():
    text = "上,y\n" * 2000
    assert decode_text(f"\ufeff{text}".encode("utf-16-be")) == text


def test_a_wrong_byte_past_the_sample_is_refused():
    assert decode_text("é\n".encode() * 2000 + b"\xe9\n") is None
