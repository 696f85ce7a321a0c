"""Finding the bubbles on a picture of a form, and grouping them into fields."""
