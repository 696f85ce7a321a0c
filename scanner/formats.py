"""File formats, known by their first bytes. Importing this loads no image library."""

import re

HEAD_BYTES = 1024

# Pictures go by Pillow's names. PDF comes last, because its header may follow other bytes.
READABLE = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{4}\0{4}",
    "WEBP": rb"RIFF.{4}WEBP",
    "GIF": rb"GIF8[79]a",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6]\s+[#\d]",
    "PDF": rb".*%PDF-\d",
}
UNREADABLE = {
    "HEIC": rb".{4}ftyp(hei|hev|mif1|msf1)",
    "AVIF": rb".{4}ftypavi",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "DjVu": rb"AT&TFORM",
    "Photoshop": rb"8BPS",
}


def format_of(head: bytes) -> str | None:
    """The name of the format of a file that starts with these bytes."""
    for name, signature in (READABLE | UNREADABLE).items():
        if re.match(signature, head, re.DOTALL):
            return name
    return None
