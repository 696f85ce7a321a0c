"""Whose name a decision is logged under when nobody gives one."""

import getpass


def login_name() -> str:
    """A service or a container may run as a user who has no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"
