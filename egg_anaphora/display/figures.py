"""The style of all figures, with fonts that have users' characters and lines that fit."""

import contextlib
import functools
import io
import textwrap
from collections.abc import Callable
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

STYLE = Path(__file__).with_name("figure.mplstyle")
DPI = 240
FONT = "DejaVu Sans"  # comes with matplotlib
WIDTH = 7.0  # inches: the text width of a two-column paper
LINE = 0.15  # inches from one line of text to the next


def figure_style(fonts: list[str]) -> contextlib.AbstractContextManager[None]:
    return matplotlib.style.context(["default", STYLE, {"font.family": fonts}])


def picture_file(draw: Callable[[], Figure], path: Path, text: str) -> bytes:
    """A figure that shows `text`, in the format that the path's ending names."""
    content = io.BytesIO()
    with figure_style(choose_fonts(text)[0]):
        draw().savefig(content, format=path.suffix[1:].lower(), dpi=DPI)
    return content.getvalue()


def choose_fonts(text: str) -> tuple[list[str], str]:
    """Installed fonts that have the text's characters between them, and those that none has."""
    families, missing = [FONT], set("".join(text.split())) - _characters(FONT)
    regular = {f.name for f in fontManager.ttflist if (f.style, f.weight) == ("normal", 400)}
    for family in sorted(regular) if missing else ():
        is_placeholder = "lastresort" in family.lower().replace(" ", "")  # a box for everything
        if not is_placeholder and (found := missing & _characters(family)):
            families.append(family)
            missing -= found
    return families, "".join(sorted(missing))


def width_of(text: str) -> float:
    """In inches, at the size of a title, which is the largest."""
    font = FontProperties(size=matplotlib.rcParams["axes.titlesize"])
    sizes = (text_to_path.get_text_width_height_descent(s, font, False) for s in text.split("\n"))
    return max(width for width, _, _ in sizes) / 72


def wrap(text: str, inches: float) -> str:
    """All of the text, in lines that fit. A character that no font has is given by its number."""
    families = matplotlib.rcParams["font.family"]
    text = "".join(
        c if c.isspace() or any(c in _characters(f) for f in families) else f"[U+{ord(c):04X}]"
        for c in text
    )
    lines = text = " ".join(text.split())
    n_columns = len(text)
    while n_columns > 1 and (width := width_of(lines)) > inches:
        n_columns = max(1, min(n_columns - 1, int(n_columns * inches / width) + 2))
        lines = textwrap.fill(text, n_columns, break_on_hyphens=False)
    return lines


def n_lines(*texts: str) -> int:
    """Of the text that has most."""
    return max(text.count("\n") + 1 for text in texts)


@functools.cache
def _characters(family: str) -> frozenset[str]:
    with contextlib.suppress(OSError, RuntimeError):  # a font of bitmaps, or one since removed
        font = get_font(findfont(FontProperties(family=[family])))
        return frozenset(map(chr, font.get_charmap()))
    return frozenset()
