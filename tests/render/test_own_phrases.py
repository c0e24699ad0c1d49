"""A template folder's phrases are judged before any fitting."""

import pytest

from reportgen.core.errors import SetupError
from reportgen.render.wording.own_phrases import review_own_phrases
from reportgen.render.wording.phrases import built_in_phrases
from tests.support import ROOT


@pytest.fixture
def review(tmp_path):
    def review(phrases, language="en"):
        (tmp_path / "locales").mkdir()
        lines = (f"'{key}' = '''{text} '''" for key, text in phrases.items())
        (tmp_path / "locales" / f"{language}.toml").write_text("\n".join(lines), "utf-8")
        return review_own_phrases(language, tmp_path)

    return review


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_built_in_phrases_and_the_example_pass(review, language):
    assert review(built_in_phrases(language), language) == []
    assert review_own_phrases(language, ROOT / "examples" / "templates") == []


@pytest.mark.parametrize("text", ["{nonsense}", "{}", "{r2.real}", "a { b"])
def test_a_phrase_that_cannot_be_filled_in_is_refused(review, text):
    with pytest.raises(SetupError, match=r"en\.toml: 'tile\.explained_detail'"):
        review({"tile.explained_detail": text})


def test_the_doubtful_and_the_unread_are_only_named(review):
    phrases = {"tile.explained_none": "{r2}", "tile.explained": "{low}", "tile.range": "{level}"}
    doubtful, unread = review({**phrases, "section.own": "Ours"})
    assert "'tile.explained' may get no {low}" in doubtful
    assert "nothing reads tile.range." in unread
