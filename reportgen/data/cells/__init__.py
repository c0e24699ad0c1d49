"""Step 3: raw cells read as numbers, dates and levels."""
