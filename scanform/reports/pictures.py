"""Pictures in reports: the school's logo and approved handwriting."""

import base64
import io
from functools import lru_cache

from PIL import Image


@lru_cache(maxsize=4)
def as_svg(picture: bytes) -> str:
    """A PNG or JPEG wrapped in SVG, since data reaches a layout as text."""
    with Image.open(io.BytesIO(picture)) as image:
        size = f'width="{image.width}" height="{image.height}"'
        source = f"data:{image.get_format_mimetype()};base64,{base64.b64encode(picture).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{source}"/></svg>'
