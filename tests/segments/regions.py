"""Regional sales, with a config that mails each region's report to a test server."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
from click.testing import CliRunner

from reportgen.cli import main
from tests.delivery.mail_job import email_section

NORTH, SOUTH = "north@example.org", "south@example.org"


def sales(slopes, rows=80, seed=0):
    """A region for each slope on price, each selling 100 more than the one before."""
    random, parts = np.random.default_rng(seed), []
    for at, (region, slope) in enumerate(slopes.items()):
        part = pd.DataFrame({"region": region, "price": random.normal(10, 2, rows)})
        part["staff"] = random.normal(5, 1, rows)
        part["y"] = 100 * (at + 1) + slope * part.price + 4 * part.staff + random.normal(size=rows)
        parts.append(part)
    return pd.concat(parts).sample(frac=1, random_state=seed).reset_index(drop=True)


def readable(content):
    if isinstance(content, str):
        return content
    if content.startswith(b"PK"):
        book = zipfile.ZipFile(io.BytesIO(content))
        return "".join(book.read(name).decode() for name in book.namelist())
    return "" if content.startswith(b"\x89PNG") else content.decode(errors="replace")


class Regions:
    def __init__(self, path, inbox=None):
        self.path, self.inbox = path, inbox
        self.file, self.out = path / "sales.yaml", path / "reports" / "sales"
        self.load(sales({"North": -2, "South": -5}))
        self.configure()

    def load(self, table):
        self.table = table
        table.to_csv(self.path / "sales.csv", index=False)

    def configure(self, email=None, **changes):
        values = {"data": "sales.csv", "target": "y", "by": "region", "models": ["linear"]}
        # A workbook has every table and nothing to lay out, so it is the quickest to make.
        values |= {"output": {"formats": ["xlsx"]}, "compute": {"jobs": 1}}
        if self.inbox:
            own = {"attach": ["xlsx"], "to_by": {"North": NORTH, "South": SOUTH}}
            values["email"] = email_section(self.inbox, **own | (email or {}))
        self.file.write_text(json.dumps(values | changes), "utf-8")

    def invoke(self, command, *words):
        words = [command, str(self.file), *map(str, words)]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    @property
    def overview(self):
        return json.loads((self.out / "results.json").read_bytes())

    @property
    def segments(self):
        return {each["value"]: each for each in self.overview["segments"]}

    @property
    def statuses(self):
        return {value: each["status"] for value, each in self.segments.items()}

    @property
    def letter(self):
        """The overview's mail, on one line."""
        newest = max((self.out / "runs").iterdir())
        return " ".join(json.loads((newest / "letter.json").read_bytes())["text"].split())

    def run(self):
        ran = self.invoke("run")
        assert ran.exit_code == 0, ran.output
        return ran

    def predict(self, rows, *words):
        rows.to_csv(self.path / "new.csv", index=False)
        ran = self.invoke("predict", self.path / "new.csv", "-o", self.path / "out.csv", *words)
        assert ran.exit_code == 0, ran.output
        self.said = ran.output
        return pd.read_csv(self.path / "out.csv", converters={"caution": str})

    def result_of(self, value):
        return json.loads((self.out / self.segments[value]["dir"] / "results.json").read_bytes())
