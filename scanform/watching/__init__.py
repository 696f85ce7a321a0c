"""The daemon beside the scanner."""
