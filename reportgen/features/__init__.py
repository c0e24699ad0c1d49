"""The one preprocessor, shared by search, inference and prediction."""
