"""How the numbers were made, and the glossary."""

from dataclasses import dataclass

from reportgen.render.blocks.text import (
    Glossary,
    Heading,
    Paragraph,
)
from reportgen.render.blocks.view import Composition, View
from reportgen.render.page import Page
from reportgen.render.wording.phrases import Wording


@dataclass(frozen=True)
class MethodView(View):
    paragraphs: list[str]
    glossary: list[tuple[str, str]]
    run_id: str
    versions: str

    def compose(self, say: Wording) -> Composition:
        yield from map(Paragraph, self.paragraphs)
        yield Heading(say("method.glossary"))
        yield Glossary(self.glossary)
        yield Paragraph(say("method.colophon", run=self.run_id, versions=self.versions), "colophon")


def method(page: Page) -> MethodView:
    result, say = page.result, page.say
    search = say(
        "method.search",
        points=sum(len(model.search) for model in page.result.contenders),
        folds=result.split.folds,
        metric=page.metric(result.choice.metric),
    )
    if result.scenarios:
        search += " " + say("method.scenarios")
    uncertainty = "method.binary_uncertainty" if page.is_binary else "method.uncertainty"
    if page.conclusions.range_is_the_band:
        uncertainty = "calibration.uncertainty"
    return MethodView(
        paragraphs=[
            " ".join(_split_sentences(page)),
            search,
            say(uncertainty),
        ],
        glossary=_glossary(page),
        run_id=result.run_id,
        versions=", ".join(f"{name} {version}" for name, version in result.versions.items()),
    )


def _glossary(page: Page) -> list[tuple[str, str]]:
    """Less the terms that this report does not use."""
    say, unused = page.say, ["relative"] if page.is_binary else ["auc", "chances"]
    if not any("alpha" in model.params for model in page.result.models):
        unused.append("alpha")
    entries = [
        key.removesuffix(".term")
        for key in say.phrases
        if key.startswith("glossary.") and key.endswith(".term")
    ]
    entries = [key for key in entries if key.removeprefix("glossary.") not in unused]
    return [(say(f"{key}.term"), say(f"{key}.text")) for key in entries]


def _split_sentences(page: Page) -> list[str]:
    split, say = page.result.split, page.say
    column = page.label(split.column) if split.column is not None else ""
    lines = [
        say(f"split.{split.method}", column=column, seed=str(split.seed)),
        say(f"split.why_{split.reason}"),
    ]
    if split.test_rows:
        lines.append(say("split.sizes", train=split.train_rows, test=split.test_rows))
    else:
        lines.append(say("split.too_small" if split.too_small_to_test else "split.no_test"))
    if split.folds < split.folds_asked:
        lines.append(say("split.fewer_folds", folds=split.folds, asked=split.folds_asked))
    if split.repeats_excessive and split.method == "random":
        lines.append(say("split.repeats", rows=split.repeated_rows))
    if split.undated_rows:
        lines.append(say("split.undated", rows=split.undated_rows))
    return lines
