"""What the Word document and the deck share."""
