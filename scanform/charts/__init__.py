"""Charts: typed descriptions, drawn by Typst in reports and on their own."""
