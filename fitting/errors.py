"""What can be wrong with a table of ratings."""


class FittingError(ValueError):
    """The data cannot answer the question. The message is one sentence saying why."""
