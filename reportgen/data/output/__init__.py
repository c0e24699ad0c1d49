"""Writing the user's rows back, with predictions added."""
