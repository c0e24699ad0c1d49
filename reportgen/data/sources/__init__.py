"""Step 1: files, addresses and databases, opened as raw cells."""
