"""What a form is: its typed model, its file, and drawing and importing it."""
