"""The one EM loop of the generative models."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fewlabel.methods.base import Classifier


class Mixture(Protocol):
    """Components, each of which belongs to one class."""

    def update(self, rows: Any, counts: np.ndarray) -> float:
        """The M-step, from how much of each row each component holds. Returns the prior's part of the objective."""

    def log_joint(self, rows: Any) -> np.ndarray:
        """log p(row, component), as rows × components."""


@dataclass(frozen=True)
class Run:
    """A fitted mixture, the objective after each of its steps, and each row's share in each component."""

    mixture: Any
    objective: list[float]
    shares: np.ndarray
    converged: bool


class Generative(Classifier):
    """Maximises Σ_labelled log p(x, y) + λ·Σ_unlabelled log p(x) + log p(θ), where λ is `unlabeled_weight`."""

    unlabeled_weight: float
    max_iter: int
    tol: float

    def _run_em(self, mixture: Mixture, rows: Any, allowed: np.ndarray, labeled: np.ndarray, counts: np.ndarray) -> Run:
        """Start with an M-step on `counts`. `allowed` marks the components that each row may belong to."""
        weights = np.where(labeled, 1.0, self.unlabeled_weight)
        objective: list[float] = []
        for _ in range(self.max_iter):
            log_prior = mixture.update(rows, counts)
            shares, log_evidence = normalise(np.where(allowed, mixture.log_joint(rows), -np.inf))
            objective.append(float(weights @ log_evidence + log_prior))
            counts = shares * weights[:, None]
            if len(objective) > 1 and abs(objective[-1] - objective[-2]) <= self.tol * weights.sum():
                return Run(mixture, objective, shares, converged=True)
        return Run(mixture, objective, shares, converged=False)

    def _keep(self, run: Run) -> None:
        self.mixture_, self.objective_, self.converged_ = run.mixture, np.array(run.objective), run.converged
        self.n_iter_ = len(run.objective)
        self.label_distributions_ = self._by_class(run.shares)
        self.transduction_ = self.outputs_.decode(self.label_distributions_)

    def _by_class(self, shares: np.ndarray) -> np.ndarray:
        return shares.reshape(len(shares), len(self.classes_), -1).sum(axis=2)

    def _rows(self, values: Any) -> Any:
        """Checked values as the mixture takes them."""
        raise NotImplementedError

    def _scores(self, values: Any) -> np.ndarray:
        return self._by_class(normalise(self.mixture_.log_joint(self._rows(values)))[0])


def normalise(log_joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's posterior, and the log of its total."""
    log_joint = np.asfortranarray(log_joint)  # NumPy is slow to reduce short rows that lie one after another.
    top = log_joint.max(axis=1, keepdims=True)
    joint = np.exp(log_joint - top)
    total = joint.sum(axis=1, keepdims=True)
    return joint / total, (top + np.log(total))[:, 0]
