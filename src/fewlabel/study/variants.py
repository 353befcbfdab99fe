"""Score a fit, and with it the variants that the same fit gives, such as each level of a hierarchy of clusters."""

from collections.abc import Callable, Iterable
from typing import Any

from fewlabel.study.job import Job
from fewlabel.study.method import Method

Scores = Iterable[tuple[str, str, float]]  # Setting, metric and value.


def attempt_with_variants(
    job: Job,
    method: Method,
    repeat: int,
    n_labeled: int,
    fit: Callable[[Any], Any],
    score: Callable[[str, Any], Scores],
) -> None:
    """`fit(model)` gives the model's output, and `score(variant, output)` its scores.

    A model may have `variants()`, which yields names and outputs. Their time counts towards the fit's.
    """
    variants = []
    with job.attempt(method.name, repeat=repeat, n_labeled=n_labeled) as record:
        model = job.build(method, repeat)
        for row in score("", fit(model)):
            record(*row)
        variants = list(model.variants()) if hasattr(model, "variants") else []
    for variant, output in variants:
        with job.attempt(method.name, variant=variant, repeat=repeat, n_labeled=n_labeled) as record:
            for row in score(variant, output):
                record(*row)
