"""The overview of a run with `by`, made of the same blocks and writers as a report."""
