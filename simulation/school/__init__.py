"""A simulated school year: who rates whom, what goes wrong, and the scans that come of it."""
