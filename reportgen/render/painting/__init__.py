"""Drawings, which are plain data, and turning them into pictures."""
