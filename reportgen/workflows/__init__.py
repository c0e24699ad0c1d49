"""The only code that sequences stages."""
