"""Chooses an encoder by the name that a person gives."""

from collections.abc import Callable

from inspector.align.encoders.encoder import Encoder
from inspector.align.encoders.lexical import LexicalEncoder
from inspector.align.encoders.minilm import MiniLMEncoder
from inspector.align.encoders.transformer import TransformerEncoder

_BUILT_IN: dict[str, Callable[[], Encoder]] = {
    "all-MiniLM-L6-v2": MiniLMEncoder,
    "sentence-transformers/all-MiniLM-L6-v2": MiniLMEncoder,
    "Xenova/all-MiniLM-L6-v2": MiniLMEncoder,
    "lexical": LexicalEncoder,
}


def choose_encoder(name: str | None = None) -> Encoder:
    """A built-in encoder, else the sentence-transformers model or folder of that name."""
    if name is None:
        return MiniLMEncoder()
    return _BUILT_IN[name]() if name in _BUILT_IN else TransformerEncoder(name)
