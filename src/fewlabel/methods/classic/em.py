"""Expectation–maximisation (Dempster, Laird and Rubin, 1977) for the generative models.

It maximises Σ_labelled log p(x, y | θ) + λ·Σ_unlabelled log p(x | θ) + log p(θ). A row's *responsibilities* are its
posterior over the components, and its *counts* are those times its weight: 1 if it is labelled, and λ if not.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fewlabel.core.typing import Matrix
from fewlabel.methods.base import Classifier


class Mixture(Protocol):
    """A mixture model that EM can fit. Each of its components belongs to one class."""

    def update(self, rows: Matrix, counts: np.ndarray) -> float:
        """The M-step, from rows × components weighted responsibilities. Returns the log prior's term."""

    def log_joint(self, rows: Matrix) -> np.ndarray:
        """Compute log p(row, component), as rows × components."""


@dataclass(frozen=True)
class EMRun:
    """One run of EM: the fitted mixture, the objective after each step, and the rows' responsibilities."""

    mixture: Any
    objective: list[float]
    responsibilities: np.ndarray
    converged: bool


class Generative(Classifier):
    """Base class of the classifiers that fit a `Mixture` by EM. `unlabeled_weight` is λ."""

    unlabeled_weight: float
    max_iter: int
    tol: float

    def _run_em(
        self, mixture: Mixture, rows: Matrix, allowed: np.ndarray, labeled: np.ndarray, counts: np.ndarray
    ) -> EMRun:
        """Run EM, starting with an M-step on `counts`. `allowed` marks the components that each row may belong to.

        `counts` are the first responsibilities times the rows' weights, as rows × components.
        """
        weights = np.where(labeled, 1.0, self.unlabeled_weight)
        objective: list[float] = []
        for _ in range(self.max_iter):
            log_prior = mixture.update(rows, counts)

            log_joint = np.where(allowed, mixture.log_joint(rows), -np.inf)
            responsibilities, log_evidence = normalise(log_joint)
            counts = responsibilities * weights[:, None]

            objective.append(float(weights @ log_evidence + log_prior))
            if len(objective) > 1 and abs(objective[-1] - objective[-2]) <= self.tol * weights.sum():
                return EMRun(mixture, objective, responsibilities, converged=True)
        return EMRun(mixture, objective, responsibilities, converged=False)

    def _record_run(self, run: EMRun) -> None:
        """Set the fitted attributes from a run."""
        self.mixture_ = run.mixture
        self.objective_ = np.array(run.objective)
        self.converged_ = run.converged
        self.n_iter_ = len(run.objective)
        self.label_distributions_ = self._sum_by_class(run.responsibilities)
        self.transduction_ = self.outputs_.decode(self.label_distributions_)

    def _sum_by_class(self, responsibilities: np.ndarray) -> np.ndarray:
        """Turn responsibilities into class probabilities. The components of a class lie side by side."""
        return responsibilities.reshape(len(responsibilities), len(self.classes_), -1).sum(axis=2)

    def _encode(self, values: Matrix) -> Matrix:
        """Turn checked values into the rows that the mixture takes."""
        raise NotImplementedError

    def _raw_predictions(self, values: Matrix) -> np.ndarray:
        responsibilities, _ = normalise(self.mixture_.log_joint(self._encode(values)))
        return self._sum_by_class(responsibilities)


def normalise(log_joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute each row's softmax, which is its posterior, and its log-sum-exp, which is its log evidence."""
    log_joint = np.asfortranarray(log_joint)  # NumPy is slow to reduce short rows that lie one after another.
    top = log_joint.max(axis=1, keepdims=True)
    joint = np.exp(log_joint - top)
    total = joint.sum(axis=1, keepdims=True)
    return joint / total, (top + np.log(total))[:, 0]
