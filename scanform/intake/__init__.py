"""From pages and table rows to counted sheets."""
