"""Columns that identify people: finding them, and replacing their values with keyed hashes."""
