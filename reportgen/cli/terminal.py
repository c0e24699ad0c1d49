"""What a run shows on the terminal."""

import os
import sys
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from reportgen.core.result import Result
    from reportgen.render.blocks.text import Advice
    from reportgen.workflows.journal import Listener

_COLOURS = {"critical": "red", "warning": "yellow"}


def styled(text: str, **style: Any) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


def progress(verbose: bool, quiet: bool) -> "Listener":
    """Stage names on a terminal and nothing off one; with --verbose, their times anywhere."""

    def show(stage: str, seconds: float | None) -> None:
        if verbose and seconds is not None:
            click.echo(f"{stage:<28}{seconds:7.2f} s", err=True)
        elif seconds is None and not (verbose or quiet) and sys.stderr.isatty():
            click.echo(styled(f"{stage}...", dim=True), err=True)

    return show


def teller(quiet: bool) -> Callable[[str], None]:
    """For a long wait, which is worth a line off a terminal too."""
    return lambda line: None if quiet else click.echo(line, err=True)


def aligned_rows(rows: list[list[str]], sides: str) -> list[str]:
    """`sides` has < or > for each column."""

    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)

    def padded(text: str, side: str, room: int) -> str:
        padding = " " * (room - width(text))
        return text + padding if side == "<" else padding + text

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(padded, row, sides, widths)).rstrip() for row in rows]


def number(value: float | None) -> str:
    from reportgen.render.wording.numbers import is_defined, significant

    return significant(value, 5).replace("−", "-") if is_defined(value) else "-"


def leaderboard(result: "Result") -> list[str]:
    metric = result.choice.metric.upper().replace("_", " ")
    shown: tuple[str, ...] = (
        ("brier", "auc") if result.structure.target_kind == "binary" else ("rmse", "r2")
    )
    if result.winner.quantile:
        shown = ("pinball",)
    headings = [f"Test {name.upper()}" for name in shown]
    rows = [["", "Model", f"CV {metric}", "Spread", *headings, "Verdict"]]
    for model in result.leaderboard:
        star = "*" if model.name == result.best else ""
        tested = [getattr(model.test, name, None) for name in shown]
        scores = map(number, (model.cv.mean, model.cv.std, *tested))
        verdict = "failed" if model.failure else model.verdict or ""
        rows.append([star, model.name, *scores, verdict])
    header, best, *others = aligned_rows(rows, "<<>>" + ">" * len(shown) + "<")
    for model in result.apart:
        if scores_apart := model.quantile:
            own, guessed = number(scores_apart.cv_loss), number(scores_apart.cv_baseline_loss)
            others.append(f"   {model.name}, apart: CV pinball {own}, its baseline's {guessed}")
    return [styled(header, dim=True), styled(best, bold=True), *others]


def finding_lines(
    result: "Result", advice: list["Advice"], severities: tuple[str, ...]
) -> list[str]:
    lines = []
    for finding, told in zip(result.findings, advice, strict=True):
        if finding.severity in severities:
            label = styled(finding.severity, fg=_COLOURS[finding.severity])
            about = ", ".join([finding.code, *finding.columns[:5]])
            lines.append(f"{label}: {told.title} ({about})")
            if finding.severity != "info" and finding.code != "model_failed":
                lines.append(styled(f"  {told.text} {told.remedy}", dim=True))
    if "warning" in severities:
        lines += [f"{each.name}: {each.failure.message}" for each in result.models if each.failure]
    return lines
