"""Tables of ratings to estimates."""
