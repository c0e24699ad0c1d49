import string

import pytest

from reportgen.render.wording import numbers
from reportgen.render.wording.phrases import Wording, built_in_phrases, particle


def placeholders(language):
    return {
        key: {name for _, name, _, _ in string.Formatter().parse(text) if name}
        for key, text in built_in_phrases(language).items()
        if not key.startswith("unit.large.")  # Korean counts in ten thousands
    }


def test_the_locales_have_the_same_keys_and_placeholders():
    assert placeholders("ko") == placeholders("en")


@pytest.mark.parametrize(
    ("word", "pair", "expected"),
    [
        ("면적", "은/는", "은"),
        ("매매가", "은/는", "는"),
        ("평균기온(℃)", "이/가", "이"),
        ("서울", "으로/로", "로"),
        ("3", "으로/로", "으로"),
        ("0.72", "이/가", "가"),
        ("price", "을/를", "을(를)"),
    ],
)
def test_particles_suit_any_name(word, pair, expected):
    assert particle(word, *pair.split("/")) == expected


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(1990, 2026, True), (900, 2026, False), (1990, 2400, False)]
)
def test_years_are_told_by_their_range(low, high, expected):
    assert numbers.are_years(low, high) == expected


def test_english_nouns_follow_their_number():
    say = Wording("en")
    assert [say("report.source", source="{x}", rows=rows) for rows in (1, 1200)] == [
        "{x}, 1 row",
        "{x}, 1,200 rows",
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (numbers.rounded(41_037.2), "41,000"),
        (numbers.rounded(0.99996), "1.00"),
        (numbers.significant(1_234_567.8), "1,234,568"),
        (numbers.significant(-3.2e-9), "−3.200e−9"),
        (numbers.fixed(-0.0001, 2), "0.00"),
        (numbers.p_value(1e-30), "< 0.001"),
        (numbers.percent(0.99999), "> 99.9%"),
        (numbers.percent(0.0468), "4.7%"),
        (numbers.r_squared(0.999993), "0.9999930"),
        (numbers.significant(float("nan")), "–"),
        (numbers.aligned([0.74558, 1.1449]), ["0.7456", "1.1449"]),
    ],
)
def test_numbers_have_the_digits_they_deserve(written, expected):
    assert written == expected
