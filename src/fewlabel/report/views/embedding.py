"""Each network's embedding of the test rows, mapped to the plane."""

from collections.abc import Iterator

from fewlabel.report.figures import GREY, LINE_COLOURS, MARKERS, Figure, grid, legend_above
from fewlabel.report.results import Results
from fewlabel.report.view import View

COLOURS = (*LINE_COLOURS, GREY, "#8C510A", "#542788")  # Enough for ten digits.


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each dataset, with one plot a method."""
    first = results.ok[results.ok["repeat"] == 0].set_index(["dataset", "method"])
    for dataset, points in results.plot_data("embedding").groupby("dataset", sort=False):
        methods = points.groupby("method", sort=False)
        drawing, axes = grid(len(methods), columns=3, height=2.7 if len(methods) < 3 else 2.2)
        for ax, (method, own) in zip(axes, methods, strict=True):
            for k, (label, members) in enumerate(own.groupby("label")):
                colour, marker = COLOURS[k % len(COLOURS)], MARKERS[k % len(MARKERS)]
                ax.scatter(members["x"], members["y"], s=9, linewidths=0, label=str(label), color=colour, marker=marker)
            fit = first.loc[dataset, method]
            rows = "with unlabelled rows" if fit["twin"] else "labelled rows only"
            ax.set_title(f"{method}, {rows}\naccuracy {fit['value']:.3f}")
            ax.set(xticks=[], yticks=[])
            ax.spines[:].set(visible=True, color=GREY)
        legend_above(drawing, columns=10)
        caption = (
            f"The last hidden layer for {len(own)} test rows of {results.dataset_name(dataset)}, after training with "
            f"{fit['n_labeled']} labels, mapped by t-SNE and marked by true class. Each plot has a map of its own, "
            "which shows what is close, but not how far apart the groups are. Accuracy is on all test rows."
        )
        yield Figure(f"embedding_{dataset}", caption, drawing)


VIEW = View(question="What do unlabelled rows do to a network's embedding?", figures=figures)
