"""How the report words names, lists and numbers."""

from collections.abc import Iterable

TASKS = {
    "binary": "Binary classification",
    "multiclass": "Multi-class classification",
    "regression": "Regression",
    "mtr": "Multi-target regression",
    "mtc": "Multi-target classification",
    "mlc": "Multi-label classification",
    "hmlc": "Hierarchical multi-label classification",
}
METRICS = {"rrmse": "RRMSE", "auroc": "AUROC", "auprc": "AUPRC", "f1": "F1", "mean_tpr": "mean TPR@k"}


def task_name(task: str) -> str:
    """A task as a heading."""
    return TASKS.get(task, task.replace("_", " ").capitalize())


def metric_name(metric: str) -> str:
    """A metric as it reads inside a sentence."""
    return METRICS.get(metric, metric.replace("_", " "))


def listed(items: Iterable[object]) -> str:
    """Join as in a sentence.

    >>> listed([25, 50, 100])
    '25, 50 and 100'
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def counted(n: int, noun: str) -> str:
    """A number and a noun, in the plural unless it is one."""
    return f"{n} {noun}{'' if n == 1 else 's'}"


def p_value(p: float) -> str:
    """Three decimals, as in the lectures."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def signed(value: float, decimals: int = 3) -> str:
    """With a plus or a real minus sign, and none if it rounds to zero."""
    text = f"{value:+.{decimals}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "−")
