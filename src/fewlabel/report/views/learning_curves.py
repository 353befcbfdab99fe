"""Each method's score as the labels grow, on each dataset."""

from collections.abc import Iterator

from matplotlib.ticker import MaxNLocator, NullLocator

from fewlabel.report.figures import Figure, grid, legend_above, line_styles
from fewlabel.report.results import Results
from fewlabel.report.words import metric_name


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each task, with one plot a dataset."""
    for panel in results.panels(results.main_setting):
        if panel.scores["count"].nunique() < 2:
            continue
        styles = line_styles(panel.labels, dict(panel.pairs))
        datasets = panel.scores.groupby("dataset", sort=False)
        drawing, axes = grid(len(datasets), height=1.6 if len(datasets) > 4 else 2.1)
        for ax, (dataset, scores) in zip(axes, datasets, strict=True):
            for label, own in scores.groupby("label", sort=False):
                values = own.groupby("n_labeled")["value"]
                mean, error = values.mean(), values.sem().fillna(0)
                ax.plot(mean.index, mean, label=label, **styles[label])
                ax.fill_between(mean.index, mean - error, mean + error, color=styles[label]["color"], alpha=0.12, lw=0)
            counts = sorted(scores["n_labeled"].unique())
            ax.set_xscale("log")
            ax.set_xticks(counts, _spaced(counts))
            ax.xaxis.set_minor_locator(NullLocator())
            ax.yaxis.set_major_locator(MaxNLocator(4))
            ax.set_title(f"{dataset}\n(simulated)" if scores["simulated"].any() else dataset)
        drawing.supxlabel("Labelled rows")
        drawing.supylabel(f"{panel.setting.capitalize()} {metric_name(panel.metric)}")
        legend_above(drawing)
        caption = (
            f"{panel.title} ({'higher' if panel.sign > 0 else 'lower'} is better): the mean over repeats, with a "
            f"band of one standard error.{' Supervised twins are dashed.' if panel.pairs else ''}"
        )
        yield Figure(f"learning_curves_{panel.slug}", caption, drawing)


def _spaced(counts: list[int]) -> list[str]:
    """Tick labels for a log axis, without those that would touch the next one."""
    least = (counts[-1] / counts[0]) ** 0.2
    labels, shown = [], float("inf")
    for count in reversed(counts):
        fits = count * least <= shown
        labels.append(str(count) if fits else "")
        shown = count if fits else shown
    return labels[::-1]
