"""Text with its middle left out."""


def without_middle(text: str, kept: int) -> str:
    """At most `kept` characters, a third of them from the end, since names differ there.

    The end starts with a whole word where it has one: "…d 1 more" reads as something else.
    """
    head, start = text[: kept - kept // 3], len(text) - kept // 3
    if " " in text[start:] and text[start - 1] != " ":
        start = text.index(" ", start)
    return f"{head}…{text[start:]}"
