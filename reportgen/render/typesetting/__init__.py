"""HTML laid out on pages, as a PDF."""
