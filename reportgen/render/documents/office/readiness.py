"""Finds out before any fitting whether the templates and the logo will serve."""

from reportgen.config.schema import Config


def require_office_files(config: Config) -> None:
    """Imports nothing for a config that names none."""
    look = config.report
    if look.docx_template:
        from reportgen.render.documents.word.template import blank_document

        blank_document(config)
    if look.pptx_template:
        from reportgen.render.documents.deck.template import blank_deck

        blank_deck(config)
    for kind in ("docx", "pptx"):
        if look.logo and kind in config.output.formats:
            from reportgen.render.documents.office.package import logo

            logo(config, kind)
