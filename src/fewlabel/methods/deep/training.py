"""The training loop, with its random batches, its seed and its report of progress."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from scipy import sparse
from sklearn.utils import check_random_state
from torch import Tensor, nn
from torch.optim.adamw import adamw

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Seed
from fewlabel.core.progress import with_progress
from fewlabel.core.typing import Matrix
from fewlabel.methods.deep.inputs import as_tensor

# The share of the steps over which an annealed learning rate rises.
WARM_UP = 0.05
# The steps between checks that the loss is finite. Reading a loss makes the processor wait for a GPU.
CHECK_EVERY = 100
# Rows that take more memory than this are not moved to the device as a whole.
MAX_RESIDENT_BYTES = 2**31


class Sampler:
    """Draws rows with replacement, on the device. Sparse rows, or over 2 GB, stay in main memory until drawn."""

    def __init__(self, encoded: Matrix, codes: np.ndarray, device: torch.device) -> None:
        is_sparse = sparse.issparse(encoded)
        fits_on_device = not is_sparse and encoded.nbytes <= MAX_RESIDENT_BYTES
        self.device = device
        self.storage_device = device if fits_on_device else torch.device("cpu")
        self.encoded = encoded if is_sparse else as_tensor(encoded, self.storage_device)

        labeled_rows = np.flatnonzero(~np.isnan(codes))
        self.labeled_rows = as_tensor(labeled_rows, self.storage_device)
        self.classes = as_tensor(codes[labeled_rows].astype(np.int64), self.storage_device)

    def labeled(self, n: int) -> tuple[Tensor, Tensor]:
        """Draw `n` labelled rows, with their classes."""
        drawn = torch.randint(len(self.labeled_rows), (n,), device=self.storage_device)
        return self._take(self.labeled_rows[drawn]), self.classes[drawn].to(self.device)

    def rows(self, n: int) -> Tensor:
        """Draw `n` rows, labelled or not, without their classes."""
        return self._take(torch.randint(self.encoded.shape[0], (n,), device=self.storage_device))

    def _take(self, rows: Tensor) -> Tensor:
        """The rows at these positions, dense and on the device."""
        positions = rows.numpy() if sparse.issparse(self.encoded) else rows
        return as_tensor(self.encoded[positions], self.device)


def train(
    objective: Callable[[float], Tensor],
    model: nn.Module,
    steps: int,
    learning_rate: float,
    *,
    weight_decay: float = 0.0,
    anneal: bool = False,
    title: str | None = None,
) -> list[float]:
    """Take `steps` steps of AdamW down `objective(share of the steps done)`, and return its value at each.

    With `anneal` the learning rate rises for the first 5% of the steps, and falls to 0 along a cosine. With a
    `title`, a long run shows its progress.

    A loss that is not finite raises `InputError`.
    """
    weights: list[Tensor] = [weight for weight in model.parameters() if weight.requires_grad]
    # AdamW's state: the moving averages of the gradients and of their squares, and the steps taken.
    means = [torch.zeros_like(weight) for weight in weights]
    squares = [torch.zeros_like(weight) for weight in weights]
    counts = [torch.zeros((), device=weight.device) for weight in weights]

    losses = torch.zeros(steps, device=weights[0].device)
    for step in with_progress(steps, title):
        done = step / steps
        factor = _annealing_factor(step, steps) if anneal else 1
        loss = objective(done)
        loss.backward()
        # The function, not the class: making an optimiser imports torch's compiler, which is slower than a GCN's fit.
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        with torch.no_grad():
            adamw(
                weights, gradients, means, squares, [], counts, lr=factor * learning_rate, weight_decay=weight_decay,
                beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False, fused=True,
            )  # fmt: skip
        model.zero_grad()

        losses[step] = loss.detach()
        if step % CHECK_EVERY == 0 or step == steps - 1:
            _refuse_divergence(losses)
    return losses.tolist()


def _annealing_factor(step: int, steps: int) -> float:
    """The share of the learning rate at a step: a linear warm-up, times a cosine that falls to 0."""
    warm_up = min(1, (step + 1) / (WARM_UP * steps))
    return warm_up * (1 + math.cos(math.pi * (step / steps))) / 2


def _refuse_divergence(losses: Tensor) -> None:
    """Raise `InputError` for the first loss that is not finite."""
    diverged = losses.isfinite().logical_not().nonzero()
    if len(diverged):
        step = int(diverged[0])
        raise InputError(f"the loss is {losses[step].item()} at step {step + 1}; lower `learning_rate`")


@contextmanager
def seeded(random_state: Seed, device: torch.device) -> Iterator[None]:
    """Seed torch and turn gradients on for the block, and leave the caller's random numbers as they were."""
    seed = int(check_random_state(random_state).randint(2**31))
    gpus = [device] if device.type in ("cuda", "mps") else []
    with torch.random.fork_rng(gpus, device_type="mps" if device.type == "mps" else "cuda"), torch.enable_grad():
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would reach every other GPU too.
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif device.type == "mps":
            torch.mps.manual_seed(seed)
        yield
