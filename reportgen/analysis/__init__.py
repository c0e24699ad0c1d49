"""Measurements of the fitted models and of the data."""
