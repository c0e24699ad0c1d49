"""A result and its conclusions, turned into documents and a letter. `report.py` runs the steps.

wording/      phrases and numbers in the reader's language
blocks/       the headings, sentences, tables and figures that sections are made of
figures/      what each figure draws
sections/     each section's blocks, in reading order
painting/     drawings to pictures, in a process of its own
documents/    a writer for each format, and the letter
typesetting/  HTML to PDF, in a process of its own
"""
