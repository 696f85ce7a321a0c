"""The SQLite record. All SQL lives here."""
