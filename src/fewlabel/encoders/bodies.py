"""Pretrained networks as modules from a batch to its embeddings. Encoders run them, and `DeepClassifier` tunes them."""

from inspect import signature

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fewlabel.core.errors import InputError
from fewlabel.encoders.pretrained import Pretrained

PADDING = -1
MAX_WINDOW = 512


class TextBody(nn.Module):
    """Texts × token ids, filled up with `PADDING`, to embeddings. A sentence model says how to pool; else the mean."""

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self.network = model.network()
        if self.network.main_input_name != "input_ids":
            raise InputError(f"the model {model.name!r} does not take text")
        self.tokenizer = model.load("AutoTokenizer")
        self.pooling = model.settings("1_Pooling/config.json")
        trained_on = model.settings("sentence_bert_config.json").get("max_seq_length") or MAX_WINDOW
        self.window = min(trained_on, self.tokenizer.model_max_length, MAX_WINDOW)

    def windows(self, texts: list[str]) -> tuple[list[list[int]], np.ndarray]:
        """Cut texts into the runs of token ids that the network takes. Return also the text of each, in order."""
        found = self.tokenizer(texts, truncation=True, max_length=self.window, return_overflowing_tokens=True)
        return found["input_ids"], np.array(found["overflow_to_sample_mapping"])

    def forward(self, tokens: Tensor) -> Tensor:
        """Texts × width."""
        lengths = (tokens != PADDING).sum(1)
        tokens = tokens[:, : int(lengths.max())].long()
        mask = tokens != PADDING
        states = self.network(input_ids=tokens * mask, attention_mask=mask).last_hidden_state.float()
        if self.pooling.get("pooling_mode_cls_token") or self.pooling.get("pooling_mode") == "cls":
            return states[:, 0]
        if self.pooling.get("pooling_mode_lasttoken") or self.pooling.get("pooling_mode") == "lasttoken":
            return states[torch.arange(len(states)), lengths - 1]
        return (states * mask[..., None]).sum(1) / lengths[:, None]


class ImageBody(nn.Module):
    """Images × 1 or 3 channels × height × width, in [0, 1], to a transformer's first token or a CNN's mean."""

    mean: Tensor
    spread: Tensor

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self.network = model.network()
        if self.network.main_input_name != "pixel_values":
            raise InputError(f"the model {model.name!r} is no backbone for images")
        settings = model.settings("preprocessor_config.json")
        self.register_buffer("mean", torch.tensor(settings.get("image_mean", 0.5)).reshape(-1, 1, 1))
        self.register_buffer("spread", torch.tensor(settings.get("image_std", 0.5)).reshape(-1, 1, 1))
        option = "interpolate_pos_encoding"  # Without it, a vision transformer takes one size only.
        self.options = {option: True} if option in signature(self.network.forward).parameters else {}

    def forward(self, images: Tensor) -> Tensor:
        """Images × width."""
        pixels = (images.expand(-1, 3, -1, -1) - self.mean) / self.spread
        states = self.network(pixel_values=pixels, **self.options).last_hidden_state.float()
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))


def infer(body: nn.Module, batch: np.ndarray) -> np.ndarray:
    """The embeddings of a batch, each of length 1. A processor that has bfloat16 multiplies in it, thrice as fast."""
    device = next(body.parameters()).device
    capabilities = torch.cpu.get_capabilities()
    halve = device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=halve):
        return F.normalize(body(torch.as_tensor(batch, device=device))).cpu().numpy()
