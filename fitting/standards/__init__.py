"""Pass marks."""
