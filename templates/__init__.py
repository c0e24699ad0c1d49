"""The built-in templates, style sheets and wording."""
