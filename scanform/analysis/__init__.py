"""Choosing the table for an analysis, and putting its result into words and charts."""
