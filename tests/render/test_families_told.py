"""What the report says of formulas, families, weights and quantiles."""

import html
import re

import pytest

from tests.models.tables import made_up
from tests.nightly.test_old_models import invoke
from tests.support import write_job


@pytest.fixture
def told(tmp_path):
    def text(frame, **config):
        invoke("run", write_job(tmp_path, frame, output={"formats": ["html"]}, **config), "--quiet")
        page = (tmp_path / "reports" / "job" / "report.html").read_text("utf-8")
        return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())

    return text


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        (
            "en",
            [
                "Of 400 rows, 397 were used. Left out: 3 whose e is 0.",
                "Each row counts in proportion to w",
                "The counts are overdispersed",
                "no finite estimate for g[c]",
                "log(expected claims / e) =",
                "Brand[b] × log(x)",
            ],
        ),
        ("ko", ["e 값이 0인 3행", "(과산포)", "(분리)", "log(claims / e의 기댓값) ="]),
    ],
)
def test_a_weighted_model_of_counts(told, language, sentences):
    frame = made_up().assign(claims=lambda f: f.claims * (f.g != "c"))
    frame["brand"] = frame.z.gt(0.5).map({False: "a", True: "b"})
    frame.loc[:2, "e"] = 0
    model = {"type": "poisson", "formula": "claims ~ log(x) * brand + g | firm"}
    config = {"weights": "w", "exposure": "e", "columns": {"brand": {"label": "Brand"}}}
    text = told(frame, target="claims", models=[model], language=language, **config)
    assert [each for each in sentences if each not in text] == []


def test_a_report_of_a_quantile_does_not_speak_of_the_average(told):
    model = {"type": "quantile", "formula": "~ x + z", "params": {"quantile": 0.975}}
    text = told(made_up(), target="amount", models=[model])
    assert "amount should stay under 97.5% of the time" in text
    for phrase in ("guessing the average", "misses by", "The most influential rows"):
        assert phrase not in text


def test_a_perfect_split_is_the_reason_given_for_no_table(told):
    frame = made_up().assign(event=lambda f: 1 * (f.x > 3))
    text = told(frame, target="event", models=[{"type": "logistic", "formula": "~ z + x"}])
    assert "settled without error (separation) by x (400 rows)" in text
    assert "too many terms" not in text
