"""A simulated school year, from roster to issued reports, through real scanform processes."""
