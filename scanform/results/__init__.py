"""A rotation's results: scores, grades, issuing and amending."""
