"""One entry per model family."""
