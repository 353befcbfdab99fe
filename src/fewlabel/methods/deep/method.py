"""What a deep method is: a supervised and an unsupervised loss on a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from sklearn.base import BaseEstimator
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.methods.deep.networks import Network

Augment = Callable[[Tensor, bool], Tensor]


@dataclass(frozen=True)
class Batch:
    """The rows of one step, as they are. `done` is the share of the steps before it."""

    labeled: Tensor
    y: Tensor
    unlabeled: Tensor
    done: float
    augment: Augment

    def weak(self) -> Tensor:
        """A new, slightly changed view of the unlabelled rows."""
        return self.augment(self.unlabeled, False)

    def strong(self) -> Tensor:
        """A new, much changed view of the unlabelled rows."""
        return self.augment(self.unlabeled, True)


class DeepMethod(BaseEstimator):
    """The supervised twin, and the base of every method. A subclass overrides `unsupervised_loss`.

    Each fit works on a fresh clone, so a method may keep state on itself.
    """

    # The share of the steps that contrastive pretraining gets, unless the classifier says otherwise.
    pretraining: ClassVar[float] = 0

    def start(self, network: Network, example: Tensor) -> nn.Module | None:
        """Prepare for a fit, and return any module that is to be trained beside the network."""
        return None

    def supervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """L_s: cross-entropy on a strong view of the labelled rows."""
        return F.cross_entropy(network(batch.augment(batch.labeled, True)), batch.y)

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor | float:
        """L_u."""
        return 0
