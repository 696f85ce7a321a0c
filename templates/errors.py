"""What can be wrong with a template."""


class TemplateError(Exception):
    """A template cannot be used. The message is one sentence: file, cause and remedy."""
