"""A result turned into figures, HTML, PDF, a workbook and a letter."""
