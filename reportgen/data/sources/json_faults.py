"""Where a text stops being JSON, and what to do about it."""

from json import JSONDecodeError

from reportgen.core.errors import DataError

FENCE = "```"
COMMENTS = ("//", "/*", "#")


def json_fault(error: JSONDecodeError, name: str, first_line: int, remedy: str) -> DataError:
    """`remedy` is for a fault of no known kind."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    place, cause = error.pos, error.msg.removesuffix(" at")
    if rest.startswith(FENCE):
        cause, remedy = "a code fence", f"Remove the lines with {FENCE}."
    elif rest.startswith(COMMENTS):
        cause, remedy = "a comment", "Remove it, since JSON has none."
    elif before.endswith(",") and rest.startswith(("]", "}")):
        place, cause, remedy = len(before) - 1, "a comma after the last item", "Remove it."
    elif error.msg.startswith("Illegal trailing comma"):  # from Python 3.13
        cause, remedy = "a comma after the last item", "Remove it."
    elif error.msg == "Extra data":
        cause = "more follows a whole value"
        remedy = "Write the rows as one list in [ ], or one to a line with no commas between them."
    elif not rest or error.msg.startswith("Unterminated"):
        cause, remedy = "it stops midway", f"The file may be cut short. {remedy}"
    at = JSONDecodeError(cause, error.doc, place)
    return DataError(
        f"{name}, line {first_line + at.lineno - 1}: is not valid JSON at character {at.colno} "
        f"({cause}). {remedy}"
    )
