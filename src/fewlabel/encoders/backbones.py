"""Pretrained networks as modules from a batch to its embeddings. Encoders run them, and `DeepClassifier` tunes them."""

from functools import lru_cache
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel._numba.runtime import has_bfloat16
from fewlabel.core.errors import InputError
from fewlabel.encoders.pretrained import Pretrained, find_device, layer_folders, read_settings
from fewlabel.encoders.tokenizer import Tokenizer

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import ModelOutput

# The token id that fills up a short text in a batch.
PADDING = -1
WEIGHT_OPTIONS: dict[str, Any] = {"use_safetensors": True, "dtype": "float32"}


class TextBackbone(nn.Module):
    """Texts × token ids, filled up with `PADDING`, to the model's own embeddings.

    `sentence-transformers` builds the layers: the network, its pooling, and any that follow.
    """

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        with model.loading() as folder:
            sentence_model = _load_sentence_model(model.name, folder)
            window = read_settings(folder / "sentence_bert_config.json").get("max_seq_length")
            prompt = sentence_model.prompts.get(sentence_model.default_prompt_name or "") or ""

            self.layers = nn.Sequential(*sentence_model)
            self.width = sentence_model.truncate_dim
            self.tokenizer = Tokenizer(sentence_model.tokenizer, window, prompt)
            # Some poolings leave the prompt's tokens out.
            self.prompt_length = sentence_model.preprocess([""], prompt=prompt)["prompt_length"] if prompt else 0

    def forward(self, tokens: Tensor) -> Tensor:
        """The embeddings, as texts × width."""
        longest = int((tokens != PADDING).sum(1).max())
        tokens = tokens[:, :longest].long()
        mask = (tokens != PADDING).long()

        features = {"input_ids": tokens * mask, "attention_mask": mask, "prompt_length": self.prompt_length}
        with _fastest_precision():
            return self.layers(features)["sentence_embedding"][:, : self.width].float()


def _load_sentence_model(name: str, folder: Path) -> "SentenceTransformer":
    """Load a text model, and refuse one whose own embedding cannot be had from windows of tokens."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    for part in layer_folders(folder):
        if (part / "pytorch_model.bin").exists() and not any(part.glob("model*.safetensors")):
            raise InputError(f"the weights in {part} are pickled, and only safetensors are read")
    if "message" in read_settings(folder / "sentence_bert_config.json").get("modality_config", {}):
        raise InputError(f"the model {name!r} reads texts through a chat template, which is not supported")

    model = SentenceTransformer(str(folder), device="cpu", local_files_only=True, model_kwargs=dict(WEIGHT_OPTIONS))
    if not isinstance(model[0], Transformer) or model[0].tokenizer is None:
        raise InputError(f"the model {name!r} does not take text, or is no transformer")
    if len(model.tokenizer) <= len(model.tokenizer.all_special_ids):
        raise InputError(f"the model {name!r} lacks the files of its tokenizer")

    if not (folder / "modules.json").exists() and (folder / "1_Pooling").exists():
        # The library follows only the layers that are listed, and would take the mean.
        model[1].pooling_mode = Pooling.load_config(str(folder / "1_Pooling"))["pooling_mode"]
    return model


class ImageBackbone(nn.Module):
    """Images × 1 or 3 channels × height × width, in [0, 1], to the model's own embeddings."""

    mean: Tensor
    spread: Tensor

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        with model.loading() as folder:
            self.network = _load_image_network(model.name, folder)
            settings = read_settings(folder / "preprocessor_config.json")

        mean, spread = _pixel_scale(settings)
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.takes_blue_first = bool(settings.get("do_flip_channel_order"))

        option = "interpolate_pos_encoding"  # Without it, a vision transformer takes one size only.
        self.options = {option: True} if option in signature(self.network.forward).parameters else {}

        names = [name for name, _ in self.network.named_parameters()]
        self.has_class_token = any(name.endswith("cls_token") for name in names)
        # ViT's "pooler" is a further layer, whose weights most models leave at random.
        self.trusts_pooler = "pooler.dense.weight" not in names

    def forward(self, images: Tensor) -> Tensor:
        """The embeddings, as images × width."""
        pixels = (images.expand(-1, 3, -1, -1) - self.mean) / self.spread
        if self.takes_blue_first:
            pixels = pixels.flip(1)

        with _fastest_precision():
            output = self.network(pixel_values=pixels, **self.options)
        return self._pool(output).float()

    def _pool(self, output: "ModelOutput") -> Tensor:
        """Pool the output into one embedding an image: by the model's pooler, else its class token, else the mean."""
        for name in ("pooler_output", "cls_token_value"):
            if self.trusts_pooler and output.get(name) is not None:
                return output[name].flatten(1)

        states = output["last_hidden_state"]
        if states.ndim == 4:
            return states.mean((2, 3))
        return states[:, 0] if self.has_class_token else states.mean(1)


def _load_image_network(name: str, folder: Path) -> nn.Module:
    """Load an image model without its head. Of an encoder and a decoder, this is the encoder.

    A model that does not take images, or that lacks weights, is refused.
    """
    from transformers import AutoModel

    network, report = AutoModel.from_pretrained(
        folder, trust_remote_code=False, output_loading_info=True, **WEIGHT_OPTIONS
    )
    if network.main_input_name != "pixel_values":
        raise InputError(f"the model {name!r} is no backbone for images")
    missing = sorted(key for key in report["missing_keys"] if key.endswith(".weight") and "pooler" not in key)
    if missing:
        raise InputError(f"the model {name!r} lacks {len(missing)} of its weights, such as {missing[0]}")

    if hasattr(network.config, "mask_ratio"):
        network.config.mask_ratio = 0  # A masked autoencoder would hide most patches, at random.
    return network.get_encoder() if network.config.is_encoder_decoder else network


def _pixel_scale(settings: dict[str, Any]) -> tuple[Tensor, Tensor]:
    """The shift and the divisor that scale pixels in [0, 1] as the model's own processor does."""
    settings = settings or {"image_mean": 0.5, "image_std": 0.5}  # The commonest scale.
    mean = torch.tensor(settings.get("image_mean") or 0.0).reshape(-1, 1, 1)
    deviation = torch.tensor(settings.get("image_std") or 1.0).reshape(-1, 1, 1)

    spread = deviation
    # MobileViT's processor, the one that can flip channels, saves a mean that it does not use.
    if settings.get("do_normalize") is False or "do_flip_channel_order" in settings:
        mean = torch.zeros_like(mean)
        spread = torch.ones_like(deviation)
    if settings.get("include_top"):  # EfficientNet divides once more.
        spread = spread * deviation
    if settings.get("rescale_offset"):
        mean = mean + 1

    white = 255 * settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 255
    return mean / white, spread / white


@lru_cache(maxsize=2)  # One for texts and one for images.
def frozen(backbone_type: type[nn.Module], model: Pretrained, device: str) -> Any:
    """The model as a `TextBackbone` or an `ImageBackbone` on the device, ready for inference and kept for later."""
    return backbone_type(model).requires_grad_(False).eval().to(find_device(device))


def infer(backbone: nn.Module, batch: np.ndarray) -> np.ndarray:
    """The embeddings of a batch, each of length 1."""
    device = next(backbone.parameters()).device
    with torch.inference_mode():
        embeddings = backbone(torch.as_tensor(batch, device=device))
        return F.normalize(embeddings).cpu().numpy()


def _fastest_precision() -> torch.autocast:
    """A context that multiplies in bfloat16 if the processor can: three times as fast, and a cosine moves by 10⁻⁴."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16())
