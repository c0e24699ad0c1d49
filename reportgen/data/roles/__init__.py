"""Step 4: the part that each row and column plays in one report."""
