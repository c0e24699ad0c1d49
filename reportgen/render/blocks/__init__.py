"""What sections are made of: finished text, tables and figures, in no format."""
