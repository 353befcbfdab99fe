"""A figure of the report, and the one style that all share."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.figure
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

# Keyword arguments of Matplotlib's `plot`, such as `color` and `marker`.
LineStyle: TypeAlias = dict[str, Any]

# Okabe and Ito's palette, which stays distinct under the common forms of colour blindness. Its yellow is left out,
# since yellow lines vanish on white.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
BLACK = "#000000"
LINE_COLOURS = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK]
GREY = "#BBBBBB"
MARKERS = "os^DvP<X>"

# Sizes are in inches.
WIDTH = 7.0  # The text width of a two-column paper.
_SINGLE_PLOT_WIDTH = 0.65 * WIDTH
_MARGIN_HEIGHT = 0.7  # Room for the axis labels, and for the first rows of a legend.
_LEGEND_ROWS_IN_MARGIN = 2
_LEGEND_ROW_HEIGHT = 0.16
_LEGEND_HANDLE_WIDTH = 0.55
_LEGEND_CHARACTER_WIDTH = 0.062
# Reducing a PNG's colours turns white into a light grey. Levels above this one are set back to white.
_NEARLY_WHITE = 252

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=LINE_COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # Searching for a free place takes a tenth of the time to draw.
    "figure.dpi": 200,
    "figure.labelsize": 8,
    "figure.titlesize": 9,
    "font.size": 8,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "text.parse_math": False,  # A user's `$` stays a dollar sign.
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}


@dataclass(frozen=True)
class Figure:
    """A figure of the report: a Matplotlib drawing, with the name of its files and its caption."""

    name: str
    caption: str
    drawing: matplotlib.figure.Figure

    def png(self) -> bytes:
        """The figure as a PNG file in 256 colours, which makes it a third of the size."""
        canvas = FigureCanvasAgg(self.drawing)
        for ax in self.drawing.axes:
            for axis in (ax.xaxis, ax.yaxis):
                if not axis.get_label_text():
                    axis.set_label_coords(0.5, 0.5)  # Else each drawing measures all ticks to place an empty label.
        canvas.draw()
        self.drawing.set_layout_engine(None)  # The layout is the slow part, and is known now.

        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        image = image.quantize(method=Image.Quantize.FASTOCTREE)
        palette = image.getpalette() or []
        image.putpalette([255 if level > _NEARLY_WHITE else level for level in palette])

        file = io.BytesIO()
        image.save(file, format="png")
        return file.getvalue()

    def save(self, stem: Path) -> None:
        """Write `<stem>.png` and `<stem>.pdf`."""
        Path(f"{stem}.png").write_bytes(self.png())
        self.drawing.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def grid(n: int, columns: int = 4, height: float = 1.6, **options: Any) -> tuple[matplotlib.figure.Figure, list[Axes]]:
    """A drawing with `n` axes in even rows of at most `columns`, each row `height` inches high.

    The `options`, such as `sharey`, go to Matplotlib's `subplots`.
    """
    n_rows = math.ceil(n / columns)
    n_columns = math.ceil(n / n_rows)
    width = WIDTH if n_columns > 1 else _SINGLE_PLOT_WIDTH
    drawing = matplotlib.figure.Figure(figsize=(width, n_rows * height + _MARGIN_HEIGHT), layout="constrained")

    axes = list(drawing.subplots(n_rows, n_columns, squeeze=False, **options).flat)
    for unused in axes[n:]:
        unused.remove()
    return drawing, axes[:n]


def legend_above(drawing: matplotlib.figure.Figure, columns: int = 4) -> None:
    """Add one legend above all axes, with each label once, in at most this many `columns`. The figure may grow."""
    handles = {}
    for ax in drawing.axes:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            handles[label] = handle

    entry_width = _LEGEND_HANDLE_WIDTH + _LEGEND_CHARACTER_WIDTH * max(map(len, handles))
    n_fitting = int(drawing.get_figwidth() / entry_width)
    n_columns = max(1, min(columns, len(handles), n_fitting))

    n_extra_rows = max(math.ceil(len(handles) / n_columns) - _LEGEND_ROWS_IN_MARGIN, 0)
    drawing.set_figheight(drawing.get_figheight() + _LEGEND_ROW_HEIGHT * n_extra_rows)
    drawing.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=n_columns)
