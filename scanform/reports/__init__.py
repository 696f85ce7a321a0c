"""Results as documents: the PDFs and the gradebook."""
