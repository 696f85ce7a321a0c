"""PDF pages: the scanner's own picture where that is all there is to see, or else a rendering."""

import io
import math
import re
import zlib
from contextlib import closing
from typing import Any, BinaryIO

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from scanner.decoding import Pose, page_from_jpeg, page_from_pixels
from scanner.errors import UnreadableError, cut_short, damaged_picture
from scanner.limits import check_pages, check_pixels
from scanner.page import Page
from templates.layout import Grey

# Pixels in a rendering: Letter at 175 dpi. A page's stated size is as unreliable as dpi.
RENDERED_PIXELS = 2_850_000
# A picture fills the page if its edges are within this share of the page's size.
EDGE_TOLERANCE = 0.01
# The data of a truly blank picture repeats itself, and deflates to fewer bytes than this.
BLANK_PICTURE_BYTES = 2000
# How far to look back, in bytes, for the end marker and for a picture's dictionary.
TAIL_BYTES = 65536
DICTIONARY_BYTES = 4096

# Entries with which a picture shows otherwise than it is stored.
_ALTERS_PICTURE = re.compile(
    rb"/S?Mask|/ImageMask\s*true|/OC\b"
    rb"|/Decode\b(?!\s*\[(\s*0(\.0*)?\s+1(\.0*)?)+\s*\])"
)
_PLAIN_COLOURS = (
    pdfium_c.FPDF_COLORSPACE_DEVICEGRAY,
    pdfium_c.FPDF_COLORSPACE_DEVICERGB,
    pdfium_c.FPDF_COLORSPACE_CALGRAY,
    pdfium_c.FPDF_COLORSPACE_CALRGB,
    pdfium_c.FPDF_COLORSPACE_ICCBASED,
)


class Pdf:
    """An open PDF. PDFium is not thread-safe: use one at a time in a process."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        _check_ending(file, size)
        self._source = _Source(file)
        try:
            self._pdf = pdfium.PdfDocument(self._source)
        except pdfium.PdfiumError as error:
            self._source.raise_failure()
            if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
                raise UnreadableError(
                    "encrypted", "The PDF is encrypted; save a copy without a password."
                ) from error
            raise cut_short() from error

    @property
    def count(self) -> int:
        check_pages(len(self._pdf))
        return len(self._pdf)

    def page(self, index: int) -> Page:
        try:
            with closing(self._pdf[index]) as page:
                return self._picture_of(page, index)
        except (pdfium.PdfiumError, zlib.error) as error:
            raise damaged_picture() from error
        except UnreadableError as error:
            # The file reaches its end, so waiting will not mend a picture that does not.
            raise (damaged_picture() if error.kind == "incomplete" else error) from None
        finally:
            self._source.raise_failure()

    def close(self) -> None:
        self._pdf.close()

    def _picture_of(self, page: pdfium.PdfPage, index: int) -> Page:
        drawn = [item for item in page.get_objects() if _is_visible(item)]
        images = [item for item in drawn if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE]
        for image in images:
            check_pixels(*image.get_px_size())
        if not drawn and self._names_a_picture(index):
            raise damaged_picture()
        if len(drawn) == len(images) == 1 and (whole := self._whole_page_picture(page, images[0])):
            return whole
        for image in images:
            _check_picture(image)
        return Page(_render(page))

    def _whole_page_picture(self, page: pdfium.PdfPage, image: pdfium.PdfImage) -> Page | None:
        pose = _pose_filling(page, image)
        if pose is None or pdfium_c.FPDFPage_GetAnnotCount(page) or not _is_drawn_plainly(image):
            return None
        data = _stored_bytes(image)
        dictionary = self._source.dictionary_before(data)
        if dictionary is None or _ALTERS_PICTURE.search(dictionary):
            return None
        if image.get_filters(skip_simple=True) != ["DCTDecode"]:
            return page_from_pixels(_checked_pixels(image), pose)
        if not _has_the_jpegs_own_colours(image, dictionary):
            return None
        return page_from_jpeg(data if len(image.get_filters()) == 1 else _unpacked(image), pose)

    def _names_a_picture(self, index: int) -> bool:
        """PDFium leaves out a picture that it cannot find, but the page's resources still tell."""
        saved = io.BytesIO()
        with closing(pdfium.PdfDocument.new()) as copy:
            copy.import_pages(self._pdf, [index])
            copy.save(saved)
        return b"/XObject" in saved.getvalue()


class _Source(io.RawIOBase):
    """The file as PDFium reads it.

    PDFium does not tell whether a picture is masked or inverted. It does fetch each stream in one
    read, which shows where the dictionary that says so lies.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._starts_by_length: dict[int, int] = {}
        self._failure: OSError | None = None

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        self._starts_by_length[len(buffer)] = self.tell()
        try:
            return int(self._file.readinto(buffer))  # type: ignore[attr-defined]
        except OSError as error:
            self._failure = error  # It cannot pass through PDFium.
            return 0

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def dictionary_before(self, stream: bytes) -> bytes | None:
        """The text of the dictionary of a stream that was just read, if it can be found."""
        start = self._starts_by_length.get(len(stream), 0)
        self._file.seek(max(0, start - DICTIONARY_BYTES))
        before = self._file.read(min(start, DICTIONARY_BYTES))
        _, found, dictionary = before.rpartition(b" obj")
        return dictionary if found and stream.startswith(self._file.read(64)) else None


def _check_ending(file: BinaryIO, size: int) -> None:
    """PDFium would repair a PDF that is cut short, and show fewer pages without a word."""
    file.seek(max(0, size - TAIL_BYTES))
    _, marker, rest = file.read().rpartition(b"%%EOF")
    if not marker or re.search(rb"^\s*(\d|%PDF)|\bobj\b|xref", rest):
        raise cut_short()


def _is_visible(item: pdfium.PdfObject) -> bool:
    """False for an OCR layer's text, and for a group, whose members are listed themselves."""
    if item.type == pdfium_c.FPDF_PAGEOBJ_TEXT:
        mode = pdfium_c.FPDFTextObj_GetTextRenderMode(item)
        return bool(mode != pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(item.type != pdfium_c.FPDF_PAGEOBJ_FORM)


def _is_drawn_plainly(image: pdfium.PdfImage) -> bool:
    """In no group or layer, opaque and not clipped."""
    return not (
        image.level
        or pdfium_c.FPDFPageObj_CountMarks(image)
        or pdfium_c.FPDFPageObj_HasTransparency(image)
        or pdfium_c.FPDFClipPath_CountPaths(pdfium_c.FPDFPageObj_GetClipPath(image)) > 0
    )


def _has_the_jpegs_own_colours(image: pdfium.PdfImage, dictionary: bytes) -> bool:
    layout = image.get_metadata()
    untransformed = layout.bits_per_pixel > 8 and re.search(rb"/ColorTransform\s*0", dictionary)
    return layout.colorspace in _PLAIN_COLOURS and not untransformed


def _pose_filling(page: pdfium.PdfPage, image: pdfium.PdfImage) -> Pose | None:
    """How the picture is shown, if it lies square on the page and fills it."""
    box = page.get_bbox()
    slack = EDGE_TOLERANCE * min(page.get_size())
    if any(abs(edge - own) > slack for edge, own in zip(box, image.get_bounds(), strict=True)):
        return None
    # Where the stored rows and columns run on the screen, as x + iy with y down.
    a, b, c, d, _, _ = image.get_matrix().get()
    turn = 1j ** (page.get_rotation() // 90)
    along, down = complex(a, -b) * turn, complex(-c, d) * turn
    transposed = abs(along.imag) > abs(along.real)
    across, downward = (down, along) if transposed else (along, down)
    width, height = image.get_px_size()
    if abs(across.imag) + abs(downward.real) > slack or not (width and height and along and down):
        return None
    pixel_height = (abs(down) / height) / (abs(along) / width)
    return Pose(pixel_height, transposed, across.real < 0, downward.imag < 0)


def _stored_bytes(image: pdfium.PdfImage) -> bytes:
    return bytes(image.get_data())


def _unpacked(image: pdfium.PdfImage) -> bytes:
    """The data with all packing undone but a picture format's own."""
    return bytes(image.get_data(decode_simple=True))


def _check_picture(image: pdfium.PdfImage) -> None:
    """PDFium draws what it cannot decode as white paper."""
    if image.get_filters(skip_simple=True) == ["DCTDecode"]:
        page_from_jpeg(_unpacked(image), Pose())
    else:
        _checked_pixels(image)


def _checked_pixels(image: pdfium.PdfImage) -> Grey:
    data, filters = _stored_bytes(image), image.get_filters()
    fewest_bytes = math.prod(image.get_px_size()) / 8
    if filters[:1] == ["FlateDecode"]:
        _check_deflated(data)
    elif not image.get_filters(skip_simple=True) and len(_unpacked(image)) < fewest_bytes:
        raise damaged_picture()
    grey = _grey(image.get_bitmap())
    if "CCITTFaxDecode" in filters or "JBIG2Decode" in filters:
        # These decoders stop at an error without telling. A fax spends a bit or more on each row.
        too_short = "CCITTFaxDecode" in filters and len(data) * 8 < len(grey)
        blank = grey.min() == grey.max()
        if too_short or not any(data) or (blank and len(zlib.compress(data)) > BLANK_PICTURE_BYTES):
            raise damaged_picture()
    return grey


def _check_deflated(data: bytes) -> None:
    inflater = zlib.decompressobj()
    piece = 16384  # Inflates to 16 MB at most.
    for start in range(0, len(data), piece):
        inflater.decompress(data[start : start + piece])
    if not inflater.eof:
        raise damaged_picture()


def _render(page: pdfium.PdfPage) -> Grey:
    scale = math.sqrt(RENDERED_PIXELS / math.prod(page.get_size()))
    check_pixels(*(math.ceil(side * scale) for side in page.get_size()))
    return _grey(page.render(scale=scale, draw_annots=True))


def _grey(bitmap: pdfium.PdfBitmap) -> Grey:
    pixels = bitmap.to_numpy()
    if bitmap.n_channels == 1:
        return np.array(pixels.reshape(bitmap.height, bitmap.width))
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))
