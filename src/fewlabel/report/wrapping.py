"""Break the titles and labels of a drawing that are too long for their room."""

import textwrap
from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.text import Text

# Characters differ in width, so a line is cut a little shorter than their mean width allows.
_LINE_FILL = 0.95


def wrap_long_texts(drawing: Figure) -> bool:
    """Wrap the texts that would leave a drawn figure or reach the next plot. Return whether there were any."""
    has_wrapped = False
    for text, room in _texts_with_room(drawing):
        box = text.get_window_extent()
        length = box.height if text.get_rotation() else box.width
        if not text.get_text() or length <= room:
            continue

        lines = text.get_text().splitlines()
        n_characters = max(int(_LINE_FILL * max(map(len, lines)) * room / length), 1)
        text.set_text("\n".join(_wrapped(line, n_characters) for line in lines))
        text.set_multialignment("center")
        has_wrapped = True
    return has_wrapped


def _wrapped(line: str, n_characters: int) -> str:
    """Break a line at spaces and hyphens, and after the underscores of a name.

    >>> _wrapped("first_order_theorem proving", 14).splitlines()
    ['first_order_', 'theorem', 'proving']
    """
    return textwrap.fill(line.replace("_", "_ "), n_characters, break_long_words=False).replace("_ ", "_")


def _texts_with_room(drawing: Figure) -> Iterator[tuple[Text, float]]:
    """Each title and axis label, with the pixels that it may take along its line."""
    width, height = drawing.bbox.size
    for text in drawing.texts:
        yield text, height if text.get_rotation() else width

    for ax in drawing.axes:
        plots = ax.get_gridspec()
        n_columns = plots.ncols if plots else 1
        centre = ax.bbox.intervalx.mean()
        room = min(2 * centre, 2 * (width - centre), max(width / n_columns, ax.bbox.width))
        yield ax.title, room
        yield ax.xaxis.label, room
        yield ax.yaxis.label, ax.bbox.height
