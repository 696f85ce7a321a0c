"""Reference images, to and from the bytes of a file."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps

from templates.errors import TemplateError
from templates.layout import Grey

# Pixels. Below this a whole page has no print left to register a scan by.
SHORTEST_EDGE = 100
# Long edge over short. Bubbles are sought at a fixed width, so a ribbon would take gigabytes.
MOST_ELONGATED = 8
# Left to itself, Pillow would hand some other formats to outside programs.
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")


def decode_picture(data: bytes, name: str, shortest_edge: int = SHORTEST_EDGE) -> Grey:
    """The picture as a viewer shows it: upright, and on white where it is transparent."""
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=FORMATS))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TemplateError(f"the image {name!r} is too large; scan it at 300 dpi.") from None
    except (OSError, ValueError, TypeError, SyntaxError):
        raise TemplateError(
            f"the image {name!r} is damaged or no picture; save the page as PNG or JPEG."
        ) from None
    if min(image.size) < shortest_edge:
        raise TemplateError(f"the image {name!r} is too small; scan the whole page at 300 dpi.")
    if max(image.size) > MOST_ELONGATED * min(image.size):
        raise TemplateError(f"the image {name!r} is a long strip; scan one whole page.")
    if image.mode.startswith("I;16"):
        return np.asarray(np.asarray(image) >> 8, np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image.convert("L"))


def encode_png(picture: Grey, dpi: int | None = None) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", dpi=(dpi, dpi) if dpi else None)
    return file.getvalue()
