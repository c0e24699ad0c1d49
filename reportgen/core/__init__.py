"""Types and errors that every stage shares."""
