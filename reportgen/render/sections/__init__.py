"""One module per section: what it says, tabulates and shows."""
