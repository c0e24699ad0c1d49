import pytest

import reportgen
from tests.support import linear_table


def run(folder, phrases):
    (folder / "locales").mkdir()
    (folder / "locales" / "en.toml").write_text(phrases)
    look = {"templates": str(folder), "sections": ["checks"]}
    config = {"target": "y", "models": ["linear"], "report": look, "output": {"formats": ["html"]}}
    return reportgen.run(config, data=linear_table(), out=folder / "out")


def test_a_phrase_of_the_first_release_works_and_a_lost_key_is_named(tmp_path):
    report = run(tmp_path, 'finding.no_skill.passed = "Better by {gain}!"\ntrust.passed = "Yes"')
    assert "%!" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert ["nothing reads trust.passed" in each for each in report.warnings] == [True]


def test_a_wrong_placeholder_stops_the_run_before_it_starts(tmp_path):
    with pytest.raises(reportgen.ReportgenError, match="gets no"):
        run(tmp_path, 'finding.no_skill.passed = "{gains}"')
