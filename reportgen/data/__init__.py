"""Files, URLs and SQL, read into a typed table."""
