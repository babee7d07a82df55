"""Finding a figure's texts that are cut off at its edge, or that overlap."""

import itertools

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text


def faults(figure):
    """Each text that leaves the figure, and each pair that overlaps, as they are really drawn."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes[text] = text.get_window_extent(renderer).padded(-0.5)

    Text.draw = record
    try:
        FigureCanvasAgg(figure).draw()
    finally:
        Text.draw = draw
    inside = figure.bbox.contains
    found = [t.get_text() for t, box in boxes.items() if not (inside(*box.p0) and inside(*box.p1))]
    pairs = itertools.combinations(boxes, 2)
    return found + [(a.get_text(), b.get_text()) for a, b in pairs if boxes[a].overlaps(boxes[b])]
