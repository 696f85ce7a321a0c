"""Forms that are laid out and drawn here, from items and scales alone."""
