"""The rater model: students' scores corrected for who rated them."""
