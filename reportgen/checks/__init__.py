"""Measurements judged into findings: codes and numbers, no prose."""
