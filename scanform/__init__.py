"""Paper rating forms in, leniency-adjusted student reports out."""
