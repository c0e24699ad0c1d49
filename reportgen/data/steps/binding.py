"""The config's expressions, with their columns spelled as the table spells them."""

from collections.abc import Collection

from reportgen.config.document import MAX_MISTAKES, Mistake, Place
from reportgen.config.schema import Config
from reportgen.core.expression import parse_expression
from reportgen.core.names import find_name, suggest_column
from reportgen.core.personal import mask_personal
from reportgen.core.syntax import in_backticks, rewritten


def names_in(expression: str) -> list[str]:
    return parse_expression(expression).names()


def ingredients(name: str, derive: dict[str, str]) -> list[str]:
    """Every column that a derived one is made of, at any remove."""
    found = {name: None}
    for derived, expression in reversed(derive.items()):
        if find_name(derived, found):
            found |= dict.fromkeys(names_in(expression))
    return list(found)[1:]


def stand_ins(config: Config) -> list[str]:
    """The target, or the source's columns that it is derived from."""
    made_of = ingredients(config.target, config.derive)
    return [name for name in made_of if not find_name(name, config.derive)] or [config.target]


def bind_steps(config: Config, source_names: Collection[str]) -> Config:
    names, mistakes = dict.fromkeys(source_names), list[Mistake]()

    def bind(place: Place, expression: str) -> str:
        changes = {}
        for node in parse_expression(expression).columns():
            if len(mistakes) >= MAX_MISTAKES:  # no more are shown, and each costs a search
                raise config.document.error(mistakes)
            if (name := find_name(node.word, names)) is None:
                mistakes.append((place, str(node.error(_unknown(node.word, names, config)))))
            elif name != node.word:
                changes[node.span] = in_backticks(name)
        return rewritten(expression, changes)

    derive = {}
    for name, expression in config.derive.items():
        if find_name(name, names):
            mistakes.append((("derive", name), "is a column already. Give the new one a new name."))
        derive[name] = bind(("derive", name), expression)
        names[name] = None
    where = config.where and bind(("where",), config.where)
    if mistakes:
        raise config.document.error(mistakes)
    return config.model_copy(update={"derive": derive, "where": where})


def _unknown(typed: str, names: Collection[str], config: Config) -> str:
    if find_name(typed, config.derive):
        return f"'{typed}' is not derived yet. Derive it on an earlier line."
    return (
        f"the table has no column '{mask_personal(typed)}'. {suggest_column(typed, names)} "
        "Text goes in 'quotes', and a name with spaces or signs in `backticks`."
    )


def without_the_answer(config: Config) -> Config:
    """Excludes what the target is made of, and what is made of either. `features` overrules it."""
    telling = {config.target, *ingredients(config.target, config.derive)}
    for name, expression in config.derive.items():
        if telling & set(names_in(expression)):
            telling.add(name)
    added = sorted(telling - {config.target, *config.exclude})
    return config.model_copy(update={"exclude": [*config.exclude, *added]})
