"""Names, lists and numbers as the report writes them."""

import math
from collections.abc import Iterable

from fewlabel.core.task import Task

# These tasks share their metrics, so their datasets are also tested together, under this name.
POOLED_TASKS, CLASSIFICATION = (Task.BINARY, Task.MULTICLASS), "classification"
METRICS = {
    **{name: name.upper() for name in ("auprc", "auroc", "f1", "mae", "rmse", "rrmse")},
    "hamming_loss": "Hamming loss",
    "macro_f1": "macro F1",
    "mean_tpr": "mean TPR@k",
    "micro_f1": "micro F1",
    "r2": "R²",
}


def task_name(task: str) -> str:
    """A task as a heading."""
    return Task(task).heading if task in tuple(Task) else task.replace("_", " ").capitalize()


def short_task_name(task: str) -> str:
    """A task, where there is little room."""
    name = task_name(task)
    return name.replace("target classification", "target classes").removesuffix(" classification")


def metric_name(metric: str) -> str:
    """A metric as it reads inside a sentence."""
    return METRICS.get(metric, metric.replace("_", " "))


def usual_metric(task: str) -> str:
    """The metric that a task has by default, and that published figures are in."""
    return Task(task).metric if task in tuple(Task) else ""


def budgets_text(budgets: Iterable[str]) -> str:
    """Label budgets inside a sentence.

    >>> budgets_text(["1%", "5%"]), budgets_text(["1 per class", "5 per class"])
    ('1% and 5% labels', '1 and 5 labels per class')
    """
    names, each = list(budgets), " per class"
    if all(name.endswith(each) for name in names):
        amounts = listed(name.removesuffix(each) for name in names)
        return f"{amounts} label{'s' * (amounts != '1')}{each}"
    return f"{listed(names)} labels"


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


def marked(name: str, simulated: object) -> str:
    """A name, with a mark if it stands for simulated data."""
    return f"{name} (simulated)" if simulated else name


def fixed(value: float, decimals: int = 3) -> str:
    """Rounded so that noise in the last bits cannot tip a half, as it would differ between machines.

    >>> fixed(0.7125 - 1e-15) == fixed(0.7125 + 1e-15)
    True
    """
    return f"{round(float(value), 10):z.{decimals}f}"


def mean_and_sd(mean: float, sd: float) -> str:
    """With the spread, if there is one."""
    return fixed(mean) if math.isnan(sd) else f"{fixed(mean)} ± {fixed(sd)}"


def signed(value: float, decimals: int = 3) -> str:
    """With a plus or a real minus sign, and none if it rounds to zero."""
    text = fixed(value, decimals)
    return f"+{text}" if float(text) > 0 else text.replace("-", "−")


def p_value(p: float) -> str:
    """Three decimals, as in the lectures."""
    return "<0.001" if p < 0.001 else fixed(p)


def p_phrase(p: float) -> str:
    """A p-value inside a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {fixed(p)}"
