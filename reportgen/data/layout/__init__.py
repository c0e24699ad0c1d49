"""Step 2: finding the table among the cells, without its titles, notes and totals."""
