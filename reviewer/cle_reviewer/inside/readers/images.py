"""Pictures, made small enough to send to a model."""

import base64
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from cle_reviewer.inside.readers.model import Document

MAX_SIDE = 1568
MAX_BYTES = 2**20
# Some of Pillow's other formats start outside programs.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def read(file: Path, document: Document) -> None:
    with Image.open(file, formats=_FORMATS) as image:
        image.load()
        document.note("", f"a {image.format} image of {image.width} x {image.height} pixels; it has no text to read")


def for_a_model(file: Path) -> dict[str, str]:
    with Image.open(file, formats=_FORMATS) as image:
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    # Charts are often black on nothing, which some models see as all black.
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    kind = "png"
    while True:
        saved = BytesIO()
        flat.save(saved, kind, quality=85)
        if saved.tell() <= MAX_BYTES:
            return {"media_type": f"image/{kind}", "base64": base64.b64encode(saved.getvalue()).decode()}
        flat, kind = flat if kind == "png" else flat.reduce(2), "jpeg"
