"""One module for each screen: it reads the request, calls the office, and presents."""
