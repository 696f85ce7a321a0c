"""What a coordinator does: roster, printing, review, status and care of the record."""
