"""The Jinja environment: autoescaped, strict, sandboxed, and shadowed by the user's folder."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.core.errors import SetupError
from reportgen.render.sections.outline import BUILT_IN


class _BuiltIn(jinja2.FileSystemLoader):
    """One template, which writes any view's blocks, answers to the name of every section."""

    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        if template in (f"sections/{name}.html.j2" for name in BUILT_IN):
            template = "sections/default.html.j2"
        return super().get_source(environment, template)


@cache
def _environment(own: Path | None) -> jinja2.Environment:
    built_in = _BuiltIn(str(resources.files("reportgen.templates")))
    shadowing = [jinja2.FileSystemLoader(own, encoding="utf-8-sig")] if own else []
    # `builtin/NAME` lets a template extend the one that it shadows.
    loader = jinja2.ChoiceLoader([*shadowing, built_in, jinja2.PrefixLoader({"builtin": built_in})])
    return ImmutableSandboxedEnvironment(
        loader=loader,
        autoescape=lambda name: not (name or "").endswith(".txt.j2"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def fill(name: str, own: Path | None, values: dict[str, Any]) -> str:
    with _blaming(own):
        return _environment(own).get_template(name).render(values)


def compile_own(own: Path) -> None:
    """Finds syntax errors in the user's templates without a result to fill them with."""
    with _blaming(own):
        for path in [*own.rglob("*.j2"), *own.rglob("*.css")]:
            _environment(own).get_template(path.relative_to(own).as_posix())


@contextmanager
def _blaming(own: Path | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if own is None or isinstance(error, SetupError):
            raise
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(str(own))
        ]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else str(own)
        raise SetupError(
            f"{place}: {type(error).__name__}: {error}. "
            "Mend the template, or remove report.templates."
        ) from None
