"""Remakes the README's pictures from the configs beside them, and the sample report."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

import reportgen

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ("predict", "explain", "forecast")


def main(scratch: Path) -> None:
    configs = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    for name, text in zip(PICTURES, configs, strict=True):
        config = YAML(typ="safe").load(text)
        reportgen.run(config | {"data": str(ROOT / config["data"])}, out=scratch / name)
        pdf, picture = scratch / name / "report.pdf", ROOT / "docs" / name
        subprocess.run(["pdftoppm", "-png", "-r", "80", "-singlefile", pdf, picture], check=True)
    reportgen.run(ROOT / "configs" / "diabetes.yaml", out=scratch / "demo")
    shutil.copy(scratch / "demo" / "report.pdf", ROOT / "examples" / "sample-report.pdf")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
