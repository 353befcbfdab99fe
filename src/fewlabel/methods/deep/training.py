"""The one training loop, with its device, its seed and its report of progress."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from sklearn.utils import check_random_state
from torch import Tensor, nn
from torch.optim.adamw import adamw

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Seed
from fewlabel.core.progress import with_progress

WARM_UP = 0.05
CHECK_EVERY = 100  # steps. Reading a loss makes the processor wait for a GPU.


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
    """
    weights: list[Tensor] = [weight for weight in model.parameters() if weight.requires_grad]
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [torch.zeros((), device=weight.device) for weight in weights]
    losses = torch.zeros(steps, device=weights[0].device)
    for step in with_progress(steps, title):
        done = step / steps
        factor = min(1, (step + 1) / (WARM_UP * steps)) * (1 + math.cos(math.pi * done)) / 2 if anneal else 1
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
            for at in losses.isfinite().logical_not().nonzero()[:1, 0].tolist():
                raise InputError(f"the loss is {losses[at].item()} at step {at + 1}; lower `learning_rate`")
    return losses.tolist()


@contextmanager
def seeded(random_state: Seed, device: torch.device) -> Iterator[None]:
    """Seed torch and turn gradients on for the block, and leave the caller's random numbers as they were."""
    seed = int(check_random_state(random_state).randint(2**31))
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus), torch.enable_grad():
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would reach every other GPU too.
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield
