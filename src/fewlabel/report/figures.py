"""A figure of the report, and the one style that all share."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.figure
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, YELLOW, BLACK = PALETTE = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000",
)  # fmt: skip
GREY = "#BBBBBB"
LINE_COLOURS = [colour for colour in PALETTE if colour != YELLOW]  # Yellow lines vanish on white.
MARKERS = "os^DvP<X>"
WIDTH = 7.0  # Inches: the text width of a two-column paper.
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
    """A drawing with the name of its files, and its caption."""

    name: str
    caption: str
    drawing: matplotlib.figure.Figure

    def png(self) -> bytes:
        """The image, in 256 colours, which makes it a third of the size."""
        canvas = FigureCanvasAgg(self.drawing)
        for ax in self.drawing.axes:
            for axis in (ax.xaxis, ax.yaxis):
                if not axis.get_label_text():
                    axis.set_label_coords(0.5, 0.5)  # Else each drawing measures all ticks to place an empty label.
        canvas.draw()
        self.drawing.set_layout_engine(None)  # The layout is the slow part, and is known now.
        image = (
            Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        )
        image.putpalette([255 if level > 252 else level for level in image.getpalette() or ()])  # White stays white.
        image.save(file := io.BytesIO(), format="png")
        return file.getvalue()

    def save(self, stem: Path) -> None:
        """Write `<stem>.png` and `<stem>.pdf`."""
        Path(f"{stem}.png").write_bytes(self.png())
        self.drawing.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def grid(n: int, columns: int = 4, height: float = 1.6, **shared: Any) -> tuple[matplotlib.figure.Figure, list[Axes]]:
    """A figure with `n` axes in even rows, each row `height` inches high, and room for a legend and labels."""
    rows = math.ceil(n / columns)
    columns = math.ceil(n / rows)
    size = (WIDTH if columns > 1 else 0.65 * WIDTH, rows * height + 0.7)
    drawing = matplotlib.figure.Figure(figsize=size, layout="constrained")
    axes = list(drawing.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[n:]:
        unused.remove()
    return drawing, axes[:n]


def curve_with_band(ax: Axes, means: pd.Series, errors: pd.Series, **style: Any) -> None:
    """A line through the means, which are indexed by their place on the x axis."""
    x, y, error = means.index.to_numpy(), means.to_numpy(), errors.fillna(0).to_numpy()
    (line,) = ax.plot(x, y, **style)
    ax.fill_between(x, y - error, y + error, color=line.get_color(), alpha=0.12, linewidth=0)


def legend_above(drawing: matplotlib.figure.Figure, columns: int = 4) -> None:
    """One legend for all axes, with each label once, in as many `columns` as fit."""
    handles = {
        label: handle for ax in drawing.axes for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    entry = 0.55 + 0.062 * max(map(len, handles))  # Inches.
    columns = max(1, min(columns, len(handles), int(drawing.get_figwidth() / entry)))
    drawing.set_figheight(drawing.get_figheight() + 0.16 * max(math.ceil(len(handles) / columns) - 2, 0))
    drawing.legend(handles.values(), handles.keys(), loc="outside upper center", ncols=columns)
