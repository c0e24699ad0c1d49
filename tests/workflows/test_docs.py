"""The docs' configs and code run as written."""

import re
import shutil
import subprocess
import sys

import docx
import numpy as np
import pandas as pd
import pptx
import pytest
from ruamel.yaml import YAML

from reportgen.config.load import load_config
from reportgen.config.schema import Config
from tests.support import ROOT, reportgen

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    for page in PAGES:
        yield from re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


def test_every_config_runs(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    houses = pd.DataFrame(
        {"area": random.uniform(30, 150, 120), "floor": random.integers(1, 9, 120)}
    )
    houses["district"] = random.choice(["north", "south"], 120)
    houses["price"] = 900 * houses.area + random.normal(0, 4000, 120)
    houses.to_csv(tmp_path / "houses.csv", index=False)
    sold = pd.date_range("2024-01-01", periods=120).strftime("%d/%m/%Y")
    sales = houses.assign(sold=sold, zip=["10001", "10002"] * 60).rename(
        columns={"price": "litres"}
    )
    sales.assign(price=houses.price + random.normal(0, 9000, 120)).to_csv(
        tmp_path / "sales.csv", index=False, sep=";", decimal=","
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    docx.Document().save(tmp_path / "letterhead.dotx")
    pptx.Presentation().save(tmp_path / "company.pptx")
    paths = []
    for number, text in enumerate(blocks("yaml")):
        keys = set(YAML(typ="safe").load(text))
        if keys & set(Config.model_fields):  # not a CI recipe
            for name in re.findall(r"\$\{(\w+)\}", text):
                monkeypatch.setenv(name, "http://127.0.0.1/" if "HOOK" in name else "unused")
            paths.append(tmp_path / f"docs{number}.yaml")
            start = "" if "target" in keys else "data: houses.csv\ntarget: price\n"
            paths[-1].write_text(start + text, "utf-8")
            data = load_config(paths[-1]).data
            if data.url or data.sql or "://" in str(data.path or ""):
                paths.pop()  # only validated: a test must contact no other machine
    done = reportgen("run", "--no-email", *paths)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("results.json") == len(paths) >= 6
    assert "failed" not in done.stdout


@pytest.mark.parametrize("code", list(blocks("python")), ids=["python"])
def test_python_examples_run(code, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "prediction" in done.stdout


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for path, anchor in links:
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
