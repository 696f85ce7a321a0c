"""CSV files and workbooks, read as offices save them and written so that text stays text."""
