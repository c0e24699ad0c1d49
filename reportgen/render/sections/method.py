"""How the numbers were made, and the glossary."""

from typing import Any

from reportgen.render.page import Page


def method(page: Page) -> dict[str, Any]:
    result, say = page.result, page.say
    glossary = [
        key.removesuffix(".term")
        for key in say.phrases
        if key.startswith("glossary.") and key.endswith(".term")
    ]
    fits = sum(len(model.search) for model in result.models[:-1])
    return {
        "paragraphs": [
            " ".join(split_sentences(page)),
            say(
                "method.search",
                points=fits,
                folds=result.split.folds,
                metric=page.metric(result.choice.metric),
            ),
            say("method.uncertainty"),
        ],
        "glossary": [(say(f"{key}.term"), say(f"{key}.text")) for key in glossary],
        "versions": ", ".join(f"{name} {version}" for name, version in result.versions.items()),
        "run_id": result.run_id,
    }


def split_sentences(page: Page) -> list[str]:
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
