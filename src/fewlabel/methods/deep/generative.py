"""The semi-supervised variational autoencoder, known as M2."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.core.learning.params import Count
from fewlabel.methods.deep.losses import entropy
from fewlabel.methods.deep.method import Batch, DeepMethod
from fewlabel.methods.deep.networks import Network, perceptron


@dataclass(repr=False, eq=False)
class VAE(DeepMethod):
    """Each row is drawn from p(x | y, z), for a class y and a style z. The network is the encoder q(y | x).

    With B(x, y) = −log p(x | y, z) + KL(q(z | x, y) ‖ N(0, I)) − log p(y), the negative evidence lower bound,
    L_u = [B(x, y) on labelled rows + Σ_y q(y | x) · B(x, y) − H(q(· | x)) on unlabelled rows] / the number of inputs.
    Pixels are Bernoulli, columns are Gaussian with unit variance, and p(y) is uniform.
    """

    n_latent: Count = 16

    def start(self, network: Network, example: Tensor) -> nn.Module:
        """Make the encoder of z, and the decoder."""
        self.n_inputs, self.n_classes = example[0].numel(), network.head.out_features
        self.are_pixels = example.ndim == 4
        self.encoder = perceptron(self.n_inputs + self.n_classes, 2 * self.n_latent)
        self.decoder = perceptron(self.n_latent + self.n_classes, self.n_inputs)
        return nn.ModuleList([self.encoder, self.decoder])

    def unsupervised_loss(self, network: Network, batch: Batch) -> Tensor:
        """The sum over classes is exact, so its cost grows with their number."""
        x = batch.unlabeled
        logits = network(x)
        every_class = torch.arange(self.n_classes, device=x.device).repeat(len(x))
        bounds = self.bound(x.repeat_interleave(self.n_classes, dim=0), every_class).view_as(logits)
        unlabeled = (logits.softmax(1) * bounds).sum(1).mean() - entropy(logits)
        return (self.bound(batch.labeled, batch.y).mean() + unlabeled) / self.n_inputs

    def bound(self, x: Tensor, y: Tensor) -> Tensor:
        """B(x, y) for each row, from one draw of z, and without the Gaussian's constant."""
        x, y = x.flatten(1), torch.eye(self.n_classes, device=x.device)[y]
        mean, log_variance = self.encoder(torch.cat([x, y], dim=1)).chunk(2, dim=1)
        log_variance = log_variance.clamp(max=10)
        z = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        decoded = self.decoder(torch.cat([z, y], dim=1))
        misfit = (
            F.binary_cross_entropy_with_logits(decoded, x, reduction="none")
            if self.are_pixels
            else (decoded - x) ** 2 / 2
        )
        kl = (mean**2 + log_variance.exp() - 1 - log_variance).sum(1) / 2
        return misfit.sum(1) + kl + math.log(self.n_classes)
