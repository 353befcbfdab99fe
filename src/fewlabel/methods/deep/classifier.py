"""Deep semi-supervised classification of images and tables."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Annotated, Any, Self

import numpy as np
import torch
from pydantic import Field
from sklearn.base import clone
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.inputs import aligned
from fewlabel.core.learning.params import Count, NonNegative, Positive, Seed, check_params
from fewlabel.encoders.image import ImageEncoder
from fewlabel.encoders.pretrained import find_device
from fewlabel.encoders.text import TextEncoder
from fewlabel.methods.base import Classifier
from fewlabel.methods.deep import pretrained
from fewlabel.methods.deep.generative import VAE
from fewlabel.methods.deep.inputs import ImageInputs, TableInputs, as_tensor
from fewlabel.methods.deep.losses import contrastive_loss, entropy
from fewlabel.methods.deep.method import Augment, Batch, DeepMethod
from fewlabel.methods.deep.networks import Network, default_body, perceptron
from fewlabel.methods.deep.sampling import Sampler
from fewlabel.methods.deep.self_labeling import UDA, VAT, FixMatch, MeanTeacher, PseudoLabel, ThreeStage
from fewlabel.methods.deep.training import seeded, train

METHODS: dict[str, type[DeepMethod]] = {
    "supervised": DeepMethod,
    "pseudo_label": PseudoLabel,
    "uda": UDA,
    "mean_teacher": MeanTeacher,
    "vat": VAT,
    "fixmatch": FixMatch,
    "vae": VAE,
    "three_stage": ThreeStage,
}
IMAGE_STEPS, TABLE_STEPS = 1500, 500
LEARNING_RATE = 0.005
CHUNK = 256  # Rows that are predicted at once.
BatchSize = Annotated[int, Field(ge=2)]


class DeepClassifier(Classifier):
    """Deep semi-supervised learning: a neural network that minimises L_s + α · L_u + β · R.

    L_s is the cross-entropy of labelled rows, L_u is the `method`'s loss on rows without their labels, and R is the
    entropy of the predictions. With α = β = 0 and no pretraining, every method is its supervised twin.

    Parameters
    ----------
    method : str or DeepMethod, default="fixmatch"
        "fixmatch", "pseudo_label", "uda", "mean_teacher", "vat", "vae", "three_stage", "supervised", or an object such
        as `UDA(threshold=0.9)`.
    alpha : float, default=1.0
        α, the weight of the unsupervised loss.
    beta : float, default=0.0
        β, the weight of the entropy.
    image_shape : tuple of int, default=None
        (height, width) or (height, width, channels), if the columns of `X` are pixels in that order. An `X` of three or
        four dimensions needs none.
    network : torch.nn.Module, TextEncoder or ImageEncoder, default=None
        A module from a batch of rows, or of images × channels × height × width, to their embeddings. A copy is trained,
        under a linear head. By default a small CNN or MLP. Of an encoder, the last third of its pretrained model is
        fine-tuned, and `X` is what that encoder takes.
    augment : callable, default=None
        The data augmentation, `(batch, strong) -> batch`, in place of the affine maps or the feature corruption.
    steps : int, default=None
        All steps of AdamW, pretraining included. By default 1,500 for images, 500 for tables, 300 if pretrained.
    pretraining : float, default=None
        The share of the steps for contrastive pretraining. By default 0.5 for "three_stage", else 0.
    batch_size : int, default=32
        The labelled rows of a step.
    unlabeled_batch_size : int, default=64
        The rows of a step that go without their labels.
    learning_rate : float, default=None
        That of AdamW: by default 0.005, or 0.0002 if pretrained. It warms up and then falls.
    weight_decay : float, default=0.05
        That of AdamW.
    device : str, default="auto"
        Where torch computes. "auto" takes a CUDA GPU if there is one.
    progress : bool, default=True
        Whether work that takes over five seconds shows its progress.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=None
        The seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    network_ : torch.nn.Module
        The trained network, from a batch to logits. It is kept on the CPU.
    loss_curve_ : list of float
        The objective at each step.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, species = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 10 == 0, species, np.nan)
    >>> DeepClassifier("fixmatch", steps=100, random_state=0).fit(X, y).score(X, species) > 0.8
    True
    """

    def __init__(
        self,
        method: str | DeepMethod = "fixmatch",
        *,
        alpha: NonNegative = 1.0,
        beta: NonNegative = 0.0,
        image_shape: Sequence[Count] | None = None,
        network: nn.Module | TextEncoder | ImageEncoder | None = None,
        augment: Augment | None = None,
        steps: Count | None = None,
        pretraining: Annotated[float, Field(ge=0, lt=1)] | None = None,
        batch_size: BatchSize = 32,
        unlabeled_batch_size: BatchSize = 64,
        learning_rate: Positive | None = None,
        weight_decay: NonNegative = 0.05,
        device: str = "auto",
        progress: bool = True,
        unlabeled: Any = None,
        random_state: Seed = None,
    ) -> None:
        self.method = method
        self.alpha = alpha
        self.beta = beta
        self.image_shape = image_shape
        self.network = network
        self.augment = augment
        self.steps = steps
        self.pretraining = pretraining
        self.batch_size = batch_size
        self.unlabeled_batch_size = unlabeled_batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.device = device
        self.progress = progress
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from rows × features, or from images. An unlabelled row has a missing `y`."""
        is_pretrained = isinstance(self.network, TextEncoder | ImageEncoder)
        self.pretrained_ = pretrained.PretrainedInputs(self.network, X) if is_pretrained else None  # type: ignore[arg-type]
        if self.pretrained_:
            X, y = self.pretrained_(X), aligned(y, X, "y")
        values, targets = self._check_fit(_as_rows(X, None if is_pretrained else self.image_shape), y)
        shape = X.shape[1:] if _are_images(X) else self.image_shape
        self.image_shape_ = shape = None if shape is None else tuple(shape)
        method, device = _fresh(self.method), find_device(self.device)
        steps = self.steps or (pretrained.STEPS if is_pretrained else TABLE_STEPS if shape is None else IMAGE_STEPS)
        early_steps = int(steps * (method.pretraining if self.pretraining is None else self.pretraining))
        if not self.alpha:
            method = DeepMethod()
        codes = targets.values[:, 0]
        if type(method) is DeepMethod and not self.beta and not early_steps:
            # The twin is not even scaled by the unlabelled rows.
            values, codes = values[targets.labeled], codes[targets.labeled]
        self.inputs_ = self._inputs(values, method)
        data = Sampler(self.inputs_.encode(values), codes, device)
        with seeded(self.random_state, device):
            example, _ = data.labeled(2)
            network = Network(self._body(example), example, len(self.classes_))
            self.loss_curve_ = self._pretrain(network, data, early_steps) if early_steps else []
            extra = method.start(network, example)
            self.loss_curve_ += self._train(
                lambda done: self._objective(method, network, self._batch(data, done)),
                nn.ModuleList([network] if extra is None else [network, extra]).to(device),
                steps - early_steps,
                "Training",
            )
            # Batch normalisation has the statistics of augmented rows, and predictions are for plain ones.
            update_bn((data.rows(CHUNK) for _ in range(8)), network)
        self.network_ = network.cpu().eval()
        return self

    def _inputs(self, values: Any, method: DeepMethod) -> Any:
        if self.image_shape_ is not None:
            return ImageInputs(values, self.columns_, self.image_shape_)
        if self.pretrained_ and isinstance(method, VAT | VAE):
            raise NotApplicable(f"{type(method).__name__} needs inputs that are numbers, and tokens are none")
        return pretrained.TokenInputs() if self.pretrained_ else TableInputs(values, self.columns_)

    def _body(self, example: Tensor) -> Any:
        if self.pretrained_:
            return self.pretrained_.body()
        return default_body(example.shape[1:]) if self.network is None else deepcopy(self.network)

    def _batch(self, data: Sampler, done: float) -> Batch:
        labeled, y = data.labeled(self.batch_size)
        return Batch(labeled, y, data.rows(self.unlabeled_batch_size), done, self.augment or self.inputs_.augment)

    def _objective(self, method: DeepMethod, network: Network, batch: Batch) -> Tensor:
        loss = method.supervised_loss(network, batch) + self.alpha * method.unsupervised_loss(network, batch)
        return loss + self.beta * entropy(network(batch.weak())) if self.beta else loss

    def _pretrain(self, network: Network, data: Sampler, steps: int) -> list[float]:
        """Teach the body to match two strong views of a row, through a projection that is then thrown away."""
        model = nn.Sequential(network.body, nn.Flatten(), perceptron(network.width)).to(data.device)

        def objective(done: float) -> Tensor:
            batch = self._batch(data, done)
            return contrastive_loss(model(torch.cat([batch.strong(), batch.strong()])))

        return self._train(objective, model, steps, "Pretraining")

    def _train(self, objective: Callable[[float], Tensor], model: nn.Module, steps: int, title: str) -> list[float]:
        shown = title if self.progress else None
        rate = self.learning_rate or (pretrained.LEARNING_RATE if self.pretrained_ else LEARNING_RATE)
        return train(objective, model, steps, rate, weight_decay=self.weight_decay, anneal=True, title=shown)

    def embed(self, X: Any) -> np.ndarray:
        """Rows × width: what the network makes of each row, before its linear head."""
        return np.concatenate([chunk.numpy() for chunk in self._embeddings(self._check_predict(X))])

    def _check_predict(self, X: Any) -> Any:
        X = self.pretrained_(X) if getattr(self, "pretrained_", None) else X  # type: ignore[misc]
        return super()._check_predict(_as_rows(X, getattr(self, "image_shape_", None)))

    def _far_rows(self, values: Any) -> np.ndarray:
        return super()._far_rows(values) & (self.pretrained_ is None)

    @torch.no_grad()
    def _embeddings(self, values: Any) -> Iterator[Tensor]:
        # A model that was fitted on a GPU must still predict on a machine without one.
        device = find_device(
            "auto" if self.device.startswith("cuda") and not torch.cuda.is_available() else self.device
        )
        network = self.network_ if device.type == "cpu" else deepcopy(self.network_).to(device)
        for start in range(0, values.shape[0], CHUNK):
            yield network.embed(as_tensor(self.inputs_.encode(values[start : start + CHUNK]), device)).cpu()

    @torch.no_grad()
    def _scores(self, values: Any) -> np.ndarray:
        return np.concatenate([self.network_.head(chunk).softmax(1).numpy() for chunk in self._embeddings(values)])


def _fresh(method: str | DeepMethod) -> DeepMethod:
    if isinstance(method, DeepMethod):
        check_params(method)
        return clone(method)
    if method not in METHODS:
        raise InputError(nearest("method", method, METHODS))
    return METHODS[method]()


def _are_images(X: Any) -> bool:
    return getattr(X, "ndim", 2) in (3, 4)


def _as_rows(X: Any, shape: Sequence[int] | None) -> Any:
    """Flatten images, which must have the `shape`, if one is known."""
    if not _are_images(X):
        return X
    if shape is not None and (*X.shape[1:], 1)[:3] != (*shape, 1)[:3]:
        raise InputError(f"X holds images of shape {tuple(X.shape[1:])}, not {tuple(shape)}")
    return np.asarray(X).reshape(len(X), -1)
