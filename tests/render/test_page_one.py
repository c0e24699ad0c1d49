"""Page one and the mail, read as their recipient would."""

import re

import numpy as np
import pandas as pd
import pytest

from reportgen.checks.conclusions import conclude
from reportgen.checks.verdicts import BEAR_ON_A_VERDICT
from reportgen.config.load import load_config
from reportgen.render.page import Page
from reportgen.render.sections.summary import summary
from reportgen.render.wording.phrases import built_in_phrases, is_plural
from tests.render.test_documents import pages, render
from tests.support import linear_table, study_of

pytestmark = pytest.mark.xdist_group("documents")

JARGON = re.compile(
    r"RMSE|MAE|R²|AUC|Brier|VIF|Cook|kurtosis|cross-valid|squared|coefficient|correlation|residual"
    r"|\bp [=<]|config|columns:|exclude:|sin1|교차 검증|결정계수|상관계수|쿡의|잔차|제곱"
)


def page_of(frame, earlier=None, **config):
    found, _ = study_of(frame, earlier, **config)
    settings = load_config({"target": "y", **config}, needs=())
    return Page(found.result, conclude(found.result), found.analysis.charts, settings)


def daily(days=400, seed=0):
    frame = linear_table(seed, days, weights=(1,))
    frame["day"] = pd.date_range("2024-01-01", periods=days)
    frame["y"] += 30 + 4 * (frame.day.dt.day_of_week == 5)
    return frame


def test_it_opens_with_the_main_effect_and_tells_it_once():
    page = page_of(linear_table(), models=["linear"])
    view, slope = summary(page), page.result.main_table.terms[1].estimate
    assert view.verdict.startswith(f"Where x0 is 1 higher, y is {slope:.2f} higher")
    (listed,) = (block for block in view.blocks(page.say) if block.kind == "bullets")
    assert [line.split()[1] for line in listed.lines] == ["x1", "x2"]
    assert view.tiles[0].number == f"{linear_table().y.mean():.1f}"


def test_scenarios_come_before_the_effects_and_a_focus_before_them():
    scenarios = {"Small": {"x0": 4}, "Usual": {"x0": 5}, "Big": {"x0": 7}, "Bigger": {"x0": 8}}
    page = page_of(linear_table(), models=["linear"], scenarios=scenarios)
    view, predicted = summary(page), {e.name: e.prediction for e in page.result.scenarios}
    assert f"highest for “Bigger”, at {predicted['Bigger']:.1f}" in view.verdict
    assert [tile.heading for tile in view.tiles] == ["Small", "Usual", "Bigger"]
    assert page.drawings[view.figures[0].images[0].src].y.categories == list(scenarios)
    focused = page_of(linear_table(), models=["linear"], scenarios=scenarios, focus="x1")
    assert summary(focused).verdict.startswith("Where x1 is")


def test_a_change_in_the_subject_leads_and_is_worth_a_mail():
    frame = daily()
    frame.loc[386:, "x0"] += 2.5
    frame.loc[386:, "y"] += 2.5
    _, earlier = study_of(frame[:386], models=["linear"])
    page = page_of(frame, earlier, models=["linear"])
    now, before = frame.y[386:].mean(), frame.y[372:386].mean()
    assert summary(page).verdict == (
        f"In the 14 new rows (2025-01-21 to 2025-02-03), the average y rose to {now:.1f}, "
        f"from {before:.1f} in the 14 rows just before."
    )
    assert page.result.changes.subject.expected == pytest.approx(now, abs=0.7)
    assert page.conclusions.worth_mailing


def test_a_usual_saturday_is_no_news():
    frame = daily()
    saturday = frame.index[frame.day.dt.day_of_week == 5][-1]
    _, earlier = study_of(frame[:saturday], models=["linear"])
    page = page_of(frame[: saturday + 1], earlier, models=["linear"])
    assert page.conclusions.lead == "drivers"
    assert summary(page).changes[0].startswith("No clear change was found.")


def test_a_summer_as_cool_as_spring_is_news():
    months = pd.date_range("2005-01-01", periods=236, freq="MS")
    noise = np.random.default_rng(0).normal(0, 1.5, 236)
    frame = pd.DataFrame(
        {"month": months, "y": 50 - 12 * np.cos(2 * np.pi * (months.month - 1) / 12)}
    )
    frame["y"] += noise
    frame.loc[233:, "y"] *= 0.8
    _, earlier = study_of(frame[:233], models=["linear"])
    change = page_of(frame, earlier, models=["linear"]).result.changes.subject
    assert (change.is_clear, change.is_unexpected) == (False, True)
    assert change.expected == pytest.approx(frame.y[233:].mean() / 0.8, abs=2)


def test_new_rows_of_some_stores_are_compared_with_those_stores():
    day, store = np.divmod(np.arange(600), 10)
    frame = linear_table(rows=600, weights=(1,)).assign(store=store.astype(str))
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    frame["y"] += 50 * (store < 5)
    _, earlier = study_of(frame[:590], models=["linear"])
    page = page_of(frame[:595], earlier, models=["linear"])
    assert page.result.changes.subject.before == pytest.approx(frame.y[580:585].mean())
    assert "for the same store" in " ".join(summary(page).changes)


def test_a_rate_changes_per_unit_of_its_exposure():
    random = np.random.default_rng(0)
    years = np.append(random.uniform(1, 2, 300), random.uniform(5, 9, 60))
    frame = pd.DataFrame({"x": random.normal(size=360), "years": years})
    frame["y"] = random.poisson(3 * years * np.exp(frame.x / 5))
    config = {"models": ["poisson"], "exposure": "years"}
    _, earlier = study_of(frame[:300], **config)
    change = page_of(frame, earlier, **config).result.changes.subject
    assert change.now == pytest.approx(frame.y[300:].sum() / years[300:].sum())
    assert not change.is_clear


def test_the_figures_suit_the_table():
    def titles(frame, **config):
        return [each.title for each in summary(page_of(frame, **config)).figures]

    level, days = daily(), np.arange(400)
    shapes = {"not clearly higher": 0, "has risen": days / 50, "peaked": -abs(days - 200) / 20}
    for title, shape in shapes.items():
        assert title in titles(level.assign(y=level.y + shape), models=["linear"])[0]
    assert titles(linear_table(weights=(-2,)), models=["linear"]) == [
        "The higher x0 is, the lower y is"
    ]
    study = titles(linear_table(), models=[{"type": "linear", "formula": "y ~ x0 + x1 + x2"}])
    assert study[0] == "Of these comparisons, y differs most for x0 higher by 1"
    assert not any("telling" in each for each in titles(linear_table(weights=(3, 2))))


def test_a_mark_is_told_as_one_and_two_kinds_by_their_values():
    frame = linear_table(rows=400, weights=(1,))
    frame = frame.assign(promoted=frame.index % 2, sex=frame.index // 2 % 2)
    frame["y"] += 9 * frame.promoted + 5 * frame.sex
    first, second, _ = summary(page_of(frame, models=["linear"])).drivers
    assert first.startswith("In rows marked promoted, y is ")
    assert second.startswith("Where sex is 1 rather than 0")


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "sales": True,
        "Claims per unit of holders": True,
        "visits (daily)": True,
        "status": False,
        "stress": False,
        "price in dollars": False,
        "gas": False,
        "the chance that leaves is “yes”": False,
    }.items(),
)
def test_a_verb_agrees_with_a_name(name, expected):
    assert is_plural(name) == expected


@pytest.mark.parametrize("language", ["en", "ko"])
def test_no_finding_that_can_reach_the_readers_has_jargon(language):
    phrases = built_in_phrases(language)
    heard = {*BEAR_ON_A_VERDICT, "leak", "no_skill"}
    keys = [key for key in phrases if re.fullmatch(r"finding\.\w+\..*(title|text)", key)]
    keys = [key for key in keys if key.split(".")[1] in heard and "file_order" not in key]
    assert [key for key in keys if JARGON.search(phrases.get(f"plain.{key}", phrases[key]))] == []


@pytest.mark.parametrize(("language", "paper"), [("en", "Letter"), ("ko", "A4")])
def test_a_crowded_page_one_fits_and_is_plain(processes, language, paper):
    frame = daily().join(linear_table(1, 400, weights=(1,) * 6).add_prefix("a rather long name "))
    frame["y"] += frame.pop("a rather long name y")
    frame["copy"] = frame.x0 + np.random.default_rng(0).normal(0, 0.02, 400)
    frame.loc[::40, "a rather long name x1"] = -200
    look = {"paper": paper, "sections": ["summary", "checks"]}
    config = {"title": "A title that runs on " * 6, "language": language, "report": look}
    _, documents = render(processes, frame, models=["linear"], **config)
    first, second, *_ = pages(documents)
    assert second.startswith(built_in_phrases(language)["section.checks"])
    assert not JARGON.search(first + documents.letter.text)
    assert "missing: [-200]" in second
    assert "missing: [-200]" in " ".join(documents.letter.notices)


def test_the_figures_take_up_the_room_that_is_left(processes):
    def height(paper):
        look = {"paper": paper, "sections": ["summary"]}
        frame = daily().join(linear_table(1, 400).add_prefix("other "))
        frame["y"] += frame.pop("other y")
        _, documents = render(processes, frame, models=["linear"], report=look)
        assert len(pages(documents)) == 1
        return int.from_bytes(documents.chart[20:24])  # of the PNG

    assert height("Legal") > 1.3 * height("A4")
