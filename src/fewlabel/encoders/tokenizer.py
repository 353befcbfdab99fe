"""Texts as the windows of tokens that a text model reads."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# A network's time grows with the square of its window, so a longer text is read in several.
MAX_WINDOW = 512
MAX_WINDOWS = 4
# Hardly a token is longer, so the end of a long text can be dropped before it is tokenised.
MAX_TOKEN_CHARACTERS = 20


class Tokenizer:
    """A text model's tokenizer, with the `window` of tokens and the `prompt` that the model was trained with."""

    def __init__(self, split: "PreTrainedTokenizerBase", window: int | None, prompt: str) -> None:
        self.split = split
        self.window = min(window or MAX_WINDOW, split.model_max_length, MAX_WINDOW)
        self.prompt = prompt

    def windows(self, texts: list[str]) -> tuple[list[list[int]], np.ndarray]:
        """The token ids of each text's first few windows, and the position of the text of each window."""
        n_characters = MAX_TOKEN_CHARACTERS * MAX_WINDOWS * self.window
        texts = [text[:n_characters] or "." for text in texts]  # An empty text may give no token.
        room = self.window - len(self.split.tokenize(self.prompt))
        found = self.split(texts, truncation=True, max_length=room, return_overflowing_tokens=True)

        text_of_window = np.array(found["overflow_to_sample_mapping"])
        place_in_text = np.arange(len(text_of_window)) - text_of_window.searchsorted(text_of_window)
        kept = np.flatnonzero(place_in_text < MAX_WINDOWS)
        if not self.prompt:
            return [found["input_ids"][window] for window in kept], text_of_window[kept]

        # The prompt opens every window. It is joined as text, since its last space may belong to the next token.
        pieces = [self.prompt + _piece(texts[text_of_window[window]], found[int(window)].offsets) for window in kept]
        return self.split(pieces, truncation=True, max_length=self.window)["input_ids"], text_of_window[kept]


def _piece(text: str, spans: list[tuple[int, int]]) -> str:
    """The part of a text that tokens with these spans of characters cover. A special token has an empty span."""
    spans = [(start, stop) for start, stop in spans if stop > start]
    return text[spans[0][0] : spans[-1][1]] if spans else ""
