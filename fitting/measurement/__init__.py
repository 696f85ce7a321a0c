"""Reliability, generalizability and validity of a table of scores."""
