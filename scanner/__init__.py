"""Bytes to pages, a page to a registered page, and that to readings."""
