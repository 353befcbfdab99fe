"""The networks of `DeepClassifier`: a body that embeds a row, and a linear head that scores the classes."""

import torch
from torch import Tensor, nn

from fewlabel.core.errors import InputError

WIDTH = 128


class Network(nn.Module):
    """`head(body(x))`. An `example` batch shows how wide the body's output is."""

    def __init__(self, body: nn.Module, example: Tensor, n_classes: int) -> None:
        super().__init__()
        self.body = body.to(example.device)
        try:
            with torch.no_grad():
                self.width = self.eval().embed(example).shape[1]
        except (RuntimeError, ValueError) as error:
            raise InputError(f"the network cannot take a batch of shape {tuple(example.shape)}: {error}") from None
        self.head = nn.Linear(self.width, n_classes).to(example.device)
        self.train()

    def embed(self, x: Tensor) -> Tensor:
        """Rows × width."""
        return self.body(x).flatten(1)

    def forward(self, x: Tensor) -> Tensor:
        """Rows × classes of logits."""
        return self.head(self.embed(x))


def perceptron(n_inputs: int, n_outputs: int = WIDTH) -> nn.Sequential:
    """Two linear layers with a ReLU between them."""
    return nn.Sequential(nn.Linear(n_inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, n_outputs))


def default_body(shape: torch.Size) -> nn.Module:
    """For rows, two layers. For images, three or more convolutions that halve a side down to 4, then one layer."""
    if len(shape) == 1:
        return perceptron(shape[0]).append(nn.ReLU())
    channels, height, width = shape
    body = nn.Sequential()
    while len(body) < 3 or max(height, width) > 4:
        stride, filters = 2 if max(height, width) > 4 else 1, min(16 * 2 ** len(body), WIDTH)
        convolution = nn.Conv2d(channels, filters, 3, stride, padding=1, bias=False)
        body.append(nn.Sequential(convolution, nn.BatchNorm2d(filters), nn.ReLU(inplace=True)))
        channels, height, width = filters, -(-height // stride), -(-width // stride)
    body.extend(
        [nn.Flatten(), nn.Linear(channels * height * width, WIDTH, bias=False), nn.BatchNorm1d(WIDTH), nn.ReLU()]
    )
    return body.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
