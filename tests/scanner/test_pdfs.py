import io
import shutil
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from scanner.errors import UnreadableError
from scanner.files import open_document, page_from_bytes

BLOCKS = np.array([[0, 255, 255], [255, 255, 255], [0, 0, 255], [0, 255, 0]], np.uint8)
PICTURE = np.kron(BLOCKS, np.ones((64, 64), np.uint8))
GREY = "/Subtype/Image/Width 192/Height 256/BitsPerComponent 8/ColorSpace/DeviceGray"
FULL_PAGE = "q 300 0 0 400 0 0 cm /Im Do Q"
# Covers the block in the second row and column.
SQUARE = "0 g 100 200 100 100 re f"
MARKED = np.where(np.arange(12).reshape(4, 3) == 4, 0, BLOCKS)

needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is absent")


def encoded(format, picture=PICTURE):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, format)
    return file.getvalue()


JPEG = encoded("JPEG")


def stream(entries, data):
    return f"<<{entries}/Length {len(data)}>>\nstream\n".encode() + data + b"\nendstream"


def pdf(content=FULL_PAGE, page="", image=GREY + "/Filter/DCTDecode", data=JPEG, extra=b"null"):
    """One page of 300 x 400 points, whose picture is object 5. `extra` is object 6."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 400]/Contents 4 0 R{page}"
        f"/Resources<</XObject<</Im 5 0 R/Ocr 6 0 R>>{font}>>>>".encode(),
        stream("", content.encode()),
        stream(image, data),
        extra,
    ]
    body, table = b"%PDF-1.5\n", "xref\n0 7\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%b\nendobj\n" % (number, text)
    return body + f"{table}trailer<</Size 7/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def blocks_of(grey):
    size = (3, 4) if grey.shape[0] > grey.shape[1] else (4, 3)
    return (cv2.resize(grey, size, interpolation=cv2.INTER_AREA) > 127) * 255


def was_rendered(grey):
    return sorted(grey.shape) != sorted(PICTURE.shape)


@pytest.mark.parametrize(
    "document",
    [
        pdf(),
        pdf(FULL_PAGE + " BT 3 Tr /F 90 Tf 110 210 Td (OCR) Tj ET"),
        pdf(
            "/Ocr Do " + FULL_PAGE,
            extra=stream("/Subtype/Form/BBox[0 0 300 400]", b"BT 3 Tr /F 9 Tf (OCR) Tj ET"),
        ),
        pdf("0 0 300 400 re W n " + FULL_PAGE),
        pdf(image=GREY + "/Filter/DCTDecode/Decode[0 1]"),
        pdf(image=GREY + "/Filter/DCTDecode/DecodeParms<</ColorTransform 0>>"),
        pdf(image=GREY + "/Filter[/FlateDecode/DCTDecode]", data=zlib.compress(JPEG)),
        pdf(image=GREY + "/Filter/FlateDecode", data=zlib.compress(PICTURE.tobytes())),
        pdf(image=GREY + "/Filter/JPXDecode", data=encoded("JPEG2000")),
        pdf() + bytes(2000),
    ],
    ids=["jpeg", "ocr", "ocr-group", "clip", "decode", "parms", "zipped", "flate", "jpx", "padded"],
)
def test_a_scanners_own_picture_is_taken_as_it_is(document):
    grey = page_from_bytes(document).grey
    assert grey.shape == PICTURE.shape
    assert np.abs(grey.astype(int) - PICTURE).max() < 5


@needs_poppler
@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "matrix",
    [
        *("300 0 0 400 0 0", "-300 0 0 400 300 0", "300 0 0 -400 0 400", "-300 0 0 -400 300 400"),
        *("0 400 300 0 0 0", "0 400 -300 0 300 0", "0 -400 300 0 0 400", "0 -400 -300 0 300 400"),
    ],
)
def test_turns_flips_and_stretches_agree_with_poppler(rotate, matrix):
    from pdf2image import convert_from_bytes

    document = pdf(f"{matrix} cm /Im Do", f"/Rotate {rotate}")
    grey = page_from_bytes(document).grey
    expected = np.asarray(convert_from_bytes(document, 72, grayscale=True)[0])
    assert max(grey.shape) < 400, "it was rendered"
    assert np.divide(*grey.shape) == pytest.approx(np.divide(*expected.shape), rel=0.01)
    same_size = cv2.resize(grey, expected.shape[::-1])
    assert np.abs(same_size.astype(int) - expected).mean() < 5


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (pdf(f"{FULL_PAGE} {SQUARE}"), MARKED),
        (
            pdf(
                page="/Annots[<</Subtype/Stamp/Rect[0 0 300 400]/AP<</N 6 0 R>>>>]",
                extra=stream("/Subtype/Form/BBox[0 0 300 400]", SQUARE.encode()),
            ),
            MARKED,
        ),
        (
            pdf(
                page="/Annots[<</Subtype/Ink/Rect[100 200 200 300]/InkList[[100 250 200 250]]"
                "/C[0 0 0]/BS<</W 100>>>>]"
            ),
            MARKED,
        ),
        (pdf(image=GREY + "/Filter/DCTDecode/Decode[1 0]"), 255 - BLOCKS),
        (
            pdf(
                image=GREY + "/Filter/DCTDecode/SMask 6 0 R",
                data=encoded("JPEG", 0 * PICTURE),
                extra=stream(GREY, (255 - PICTURE).tobytes()),
            ),
            BLOCKS,
        ),
        (pdf("0 200 300 200 re W n " + FULL_PAGE), np.r_[BLOCKS[:2], np.full((2, 3), 255)]),
        (pdf("600 0 0 800 0 -400 cm /Im Do"), np.kron(BLOCKS, np.ones((2, 2)))[:4, :3]),
    ],
    ids=["drawing", "stamp", "tablet-ink", "inverted", "masked", "clipped", "cropped"],
)
def test_a_page_that_is_more_than_its_picture_is_rendered(document, expected):
    grey = page_from_bytes(document).grey
    assert was_rendered(grey)
    assert np.array_equal(blocks_of(grey), expected)


def test_a_huge_page_box_is_rendered_at_the_usual_size():
    document = pdf(f"{FULL_PAGE} {SQUARE}").replace(b"[0 0 300 400]", b"[0 0 9999 9999]")
    assert page_from_bytes(document).grey.size < 3e6


FAX = "/Subtype/Image/Width 192/Height 256/BitsPerComponent 1/ColorSpace/DeviceGray/Filter"
G4 = FAX + "/CCITTFaxDecode/DecodeParms<</K -1/Columns 192>>"


@pytest.mark.parametrize("content", [FULL_PAGE, "200 0 0 300 9 9 cm /Im Do"], ids=["full", "inset"])
@pytest.mark.parametrize(
    "picture",
    [
        {"data": JPEG[: len(JPEG) // 2]},
        {"data": bytes(900)},
        {"data": b""},
        {"image": GREY + "/Filter/JPXDecode", "data": encoded("JPEG2000")[:200]},
        {"image": GREY + "/Filter/FlateDecode", "data": zlib.compress(PICTURE.tobytes())[:40]},
        {"image": GREY + "/Filter/FlateDecode", "data": b"not deflated"},
        {"image": GREY, "data": b"\xff" * 500},
        {"image": G4, "data": bytes(900)},
        {"image": G4, "data": b"\xff"},
        {"image": FAX + "/JBIG2Decode", "data": np.random.default_rng(0).bytes(5000)},
        {"image": "/Subtype/Nothing"},
    ],
)
def test_a_damaged_picture_is_never_a_blank_page(content, picture):
    with pytest.raises(UnreadableError, match="picture on the page is damaged"):
        page_from_bytes(pdf(content, **picture))


def test_blank_pages_are_not_taken_for_damage():
    nothing_drawn = pdf("").replace(b"/XObject", b"/Pattern")
    for document in (pdf(image=G4, data=b"\xff" * 32), nothing_drawn):
        assert page_from_bytes(document).grey.min() == 255


def test_a_pdf_cut_short_while_gaining_a_page_is_refused(tmp_path):
    path = tmp_path / "scan.pdf"
    Image.fromarray(PICTURE).save(path)
    first = path.stat().st_size
    Image.fromarray(PICTURE).save(path, append=True)
    data = path.read_bytes()
    for length in range(first + 5, len(data) - 3, 97):
        with pytest.raises(UnreadableError, match="incomplete"):
            page_from_bytes(data[:length])


@needs_poppler
@pytest.mark.parametrize(
    "name",
    ["jbig2", "rotated_skew", "cardinal", "epson", "lichtenstein", "masks", "barcode-fax-image"],
)
def test_real_pdfs_agree_with_poppler(shared, name):
    from pdf2image import convert_from_path

    path = shared("files") / f"{name}.pdf"
    expected = convert_from_path(path, size=600, grayscale=True)
    with open_document(path) as document:
        assert document.count == len(expected)
        for index, image in enumerate(expected):
            grey = document.page(index).grey
            assert np.divide(*grey.shape) == pytest.approx(image.height / image.width, rel=0.01)
            ours, theirs = (
                cv2.resize(each, (60, 60), interpolation=cv2.INTER_AREA).ravel()
                for each in (grey, np.asarray(image))
            )
            assert np.corrcoef(ours, theirs)[0, 1] > 0.95


def test_a_real_encrypted_pdf_is_refused_by_name(shared):
    with pytest.raises(UnreadableError, match="password") as refusal:
        page_from_bytes((shared("files") / "password-is-test.pdf").read_bytes())
    assert refusal.value.kind == "encrypted"
