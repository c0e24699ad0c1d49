"""A report inside a notebook, framed so that neither page's styles reach the other."""

from reportgen.render.documents.templating import fill


def notebook_view(content: str, is_html: bool) -> str:
    return fill("notebook.html.j2", None, {"content": content, "is_html": is_html})
