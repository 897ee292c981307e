"""Typesetting with Typst. Text reaches the template as JSON, so it is never markup."""

import base64
import io
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import typst
from PIL import Image

_TEMPLATE = Path(__file__).with_name("report.typ")
_CHART_SCALE = 2.5  # pixels a point: sharp in print
_UNPRINTABLE_NOTE = "A code such as [U+4E2D] stands for a character that no font on this server can print."


def picture(content: Any) -> bytes:
    """Return a figure's image bytes, drawing it first if it is a chart."""
    if isinstance(content, bytes):
        return content
    import vl_convert

    specification = content if isinstance(content, dict) else content.to_dict(validate=False)
    return vl_convert.vegalite_to_png(specification, scale=_CHART_SCALE, allowed_base_urls=[])


def render(content_json: str, pictures: Sequence[bytes]) -> bytes:
    """Return the PDF, spelling out any character that would otherwise print as an empty box."""
    missing = {ord(c): f"[U+{ord(c):04X}]" for c in set(content_json) if not c.isascii() and not can_print(c)}
    sources = {f"figure-{number}.svg": _as_svg(image) for number, image in enumerate(pictures)}
    sources["main.typ"] = _TEMPLATE.read_bytes()
    inputs = {"content": content_json.translate(missing), "note": _UNPRINTABLE_NOTE if missing else ""}
    return _compile(sources, inputs)


@lru_cache(maxsize=4096)
def can_print(character: str) -> bool:
    """Ask Typst itself: PDF/A forbids the placeholder glyph, so a missing one is an error."""
    try:
        _compile({"main.typ": b"#sys.inputs.character"}, {"character": f"a{character}"})
    except typst.TypstError:
        return False
    return True


def _as_svg(image: bytes) -> bytes:
    """Typst's binding takes only text from memory, and a patient's picture must not touch the disk."""
    with Image.open(io.BytesIO(image)) as opened:
        size = f'width="{opened.width}" height="{opened.height}"'
        address = f"data:{opened.get_format_mimetype()};base64,{base64.b64encode(image).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{address}"/></svg>'.encode()


def _compile(sources: dict[str, bytes], inputs: dict[str, str]) -> bytes:
    return typst.compile(sources, font_paths=_fonts(), sys_inputs=inputs, pdf_standards=["a-2b"])  # type: ignore[call-overload]


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts()
