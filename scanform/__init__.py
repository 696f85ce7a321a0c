"""Paper rating forms in, leniency-adjusted student reports out.

The names in `__init__.pyi` are the public API. Each is imported on first use, so that a command
does not wait for libraries that it does not need.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
