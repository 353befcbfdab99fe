"""Methods that train a network on its own guesses: pseudo-labelling, consistency, their hybrid, and distillation."""

from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from fewlabel.core.learning.params import Fraction, Positive
from fewlabel.methods.deep import losses
from fewlabel.methods.deep.method import Batch, DeepMethod
from fewlabel.methods.deep.networks import Network


def ramp(done: float, end: float) -> float:
    """A weight that rises from 0 to 1 by the share `end` of the steps, since early guesses are poor."""
    return min(1, done / end) if end else 1


@dataclass(repr=False, eq=False)
class PseudoLabel(DeepMethod):
    """L_u = −log p(ŷ | x), where ŷ is the network's own confident class for the same view of x."""

    threshold: Fraction = 0.95
    ramp_up: Fraction = 0.4

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """One pass gives both the guess and the prediction."""
        logits = network(batch.weak())
        return ramp(batch.done, self.ramp_up) * losses.pseudo_label_loss(logits, logits, self.threshold)


@dataclass(repr=False, eq=False)
class FixMatch(DeepMethod):
    """L_u = −log p(ŷ | strong(x)), where ŷ is the confident class for weak(x)."""

    threshold: Fraction = 0.95

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """Rows under the threshold count as 0."""
        with torch.no_grad():
            guess = network(batch.weak())
        return losses.pseudo_label_loss(network(batch.strong()), guess, self.threshold)


@dataclass(repr=False, eq=False)
class UDA(DeepMethod):
    """L_u = KL(q ‖ p(· | strong(x))), where q is the confident prediction for weak(x), sharpened by `temperature`.

    Training-signal annealing leaves out labelled rows that are learnt, until the share `annealing` of the steps.
    While it lasts few guesses reach the threshold, so a short schedule can spare only a little for it.
    """

    threshold: Fraction = 0.8
    temperature: Positive = 0.4
    annealing: Fraction = 0.15

    def supervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """The annealing follows the linear schedule."""
        logits = network(batch.augment(batch.labeled, True))
        return losses.annealed_cross_entropy(logits, batch.y, ramp(batch.done, self.annealing))

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """Confidence is measured before sharpening."""
        with torch.no_grad():
            guess = network(batch.weak())
        return losses.divergence(network(batch.strong()), guess, self.temperature, self.threshold)


@dataclass(repr=False, eq=False)
class MeanTeacher(DeepMethod):
    """L_u = weight · ‖p(· | strong(x)) − p′(· | weak(x))‖², where p′ has a moving average of the weights."""

    decay: Fraction = 0.95
    weight: Positive = 10
    ramp_up: Fraction = 0.4

    def start(self, network: Network, example: Tensor) -> None:
        """The teacher begins as a copy."""
        self.teacher = deepcopy(network)

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """The teacher first takes in the last step."""
        with torch.no_grad():
            for average, current in zip(self.teacher.parameters(), network.parameters(), strict=True):
                average.lerp_(current, 1 - self.decay)
            guess = self.teacher(batch.weak())
        return self.weight * ramp(batch.done, self.ramp_up) * losses.squared_difference(network(batch.strong()), guess)


@dataclass(repr=False, eq=False)
class VAT(DeepMethod):
    """L_u = KL(p(· | x) ‖ p(· | x + r)), for the r of length ε that changes the prediction most.

    ε is `radius` times the root mean square distance of the batch's rows from their mean, so it has no unit.
    By default that is 0.4 for images, and 0.15 for tables, whose classes often differ in a few columns only.
    """

    radius: Positive | None = None

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """One step of power iteration finds r."""
        x = batch.weak()
        radius = self.radius or (0.4 if x.ndim == 4 else 0.15)
        epsilon = radius * x.var(dim=0, correction=0).sum().sqrt()
        with torch.no_grad():
            guess = network(x)
        probe = (0.01 * epsilon * _unit(torch.randn_like(x))).requires_grad_()
        (gradient,) = torch.autograd.grad(losses.divergence(network(x + probe), guess), probe)
        return losses.divergence(network(x + epsilon * _unit(gradient)), guess)


def _unit(directions: Tensor) -> Tensor:
    # A confident row's gradient can be so small that its square is 0.
    flat = F.normalize(directions.flatten(1), p=torch.inf, eps=1e-30)
    return F.normalize(flat).reshape(directions.shape)


@dataclass(repr=False, eq=False)
class ThreeStage(DeepMethod):
    """Contrastive pretraining, fine-tuning on the labels, and distillation on the unlabelled rows.

    Fine-tuning takes a share of the steps after pretraining. The network is then frozen as the teacher p′, and goes
    on as its own student with L_u = KL(p′(· | weak(x)) ‖ p(· | strong(x))), p′ being sharpened by `temperature`.
    """

    pretraining: ClassVar[float] = 0.5
    fine_tuning: Fraction = 0.4
    temperature: Positive = 0.5

    def start(self, network: Network, example: Tensor) -> None:
        """There is no teacher yet."""
        self.teacher: Network | None = None

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor | float:
        """0 while fine-tuning."""
        if batch.done < self.fine_tuning:
            return 0
        if self.teacher is None:
            self.teacher = deepcopy(network)
        with torch.no_grad():
            guess = self.teacher(batch.weak())
        return losses.divergence(network(batch.strong()), guess, self.temperature)
