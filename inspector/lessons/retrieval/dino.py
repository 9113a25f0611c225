"""DINOv2-small in NumPy.

The model's makers publish no ONNX file, and PyTorch is gigabytes that a plain install lacks. The community's
ONNX exports (onnx-community/dinov2-small, Xenova/dinov2-small) cannot be downloaded where this project's
tests run, so it is not known whether they give the same vectors. A test compares this code's output with
that of transformers.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inspector.align.encoders.download import model_file
from inspector.align.encoders.encoder import no_progress
from inspector.core.errors import ServiceError, reason

Array = NDArray[np.float32]

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
GRID, PATCH = 16, 14
_WIDTH, _HEADS, _LAYERS, _TRAINED_GRID = 384, 6, 12, 37
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def pixels_of(image: Image.Image) -> Array:
    """Squeezed into the square and not cropped, so that the patches cover all of the image."""
    square = image.convert("RGB").resize((GRID * PATCH, GRID * PATCH), Image.Resampling.BICUBIC)
    return np.asarray((np.asarray(square) / 255 - _MEAN) / _DEVIATION, np.float32)


class Dino:
    """The DINOv2 image encoder. Creating it loads the weights, or raises ServiceError."""

    name = "dinov2-small"
    identity = f"{REPOSITORY}@{REVISION}/{GRID}"

    def __init__(self) -> None:
        try:
            from safetensors.numpy import load_file

            self._weights = load_file(model_file(REPOSITORY, REVISION, "model.safetensors", no_progress))
        except ServiceError:
            raise ServiceError(f"{REPOSITORY} is not on this machine and could not be downloaded") from None
        except Exception as error:  # A damaged file raises the library's own kind.
            raise ServiceError(f"{REPOSITORY} cannot be loaded ({reason(error)})") from None
        trained = self._weights["embeddings.position_embeddings"][0]
        mix, grid = _bicubic(_TRAINED_GRID, GRID), trained[1:].reshape(_TRAINED_GRID, _TRAINED_GRID, _WIDTH)
        resized = np.einsum("ai,bj,ijc->abc", mix, mix, grid, optimize=True)
        self._positions = np.vstack([trained[:1], resized.reshape(-1, _WIDTH)])

    def features(self, image: Image.Image) -> Array:
        """A row for the whole image, then one for each patch in reading order."""
        cut = pixels_of(image).reshape(GRID, PATCH, GRID, PATCH, 3).transpose(0, 2, 4, 1, 3)
        patches = self._linear(cut.reshape(GRID * GRID, -1), "embeddings.patch_embeddings.projection")
        x = np.vstack([self._weights["embeddings.cls_token"][0], patches]) + self._positions
        for layer in (f"encoder.layer.{n}" for n in range(_LAYERS)):
            attended = self._attend(self._norm(x, f"{layer}.norm1"), f"{layer}.attention")
            x += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            hidden = _gelu(self._linear(self._norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1"))
            x += self._linear(hidden, f"{layer}.mlp.fc2") * self._weights[f"{layer}.layer_scale2.lambda1"]
        return self._norm(x, "layernorm")

    def _attend(self, x: Array, name: str) -> Array:
        query, key, value = (
            self._linear(x, f"{name}.attention.{part}").reshape(len(x), _HEADS, -1).transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 2, 1) * (_WIDTH // _HEADS) ** -0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares @ value / shares.sum(-1, keepdims=True)
        return self._linear(mixed.transpose(1, 0, 2).reshape(len(x), _WIDTH), f"{name}.output.dense")

    def _linear(self, x: Array, name: str) -> Array:
        weight = self._weights[f"{name}.weight"]
        return np.asarray(x @ weight.reshape(len(weight), -1).T + self._weights[f"{name}.bias"])

    def _norm(self, x: Array, name: str) -> Array:
        standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return np.asarray(standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def _gelu(x: Array) -> Array:
    from scipy.special import ndtr

    return np.asarray(x * ndtr(x))


def _bicubic(before: int, after: int) -> Array:
    """The matrix that resamples one axis as PyTorch does; Pillow's kernel differs, and it smooths."""
    matrix = np.zeros((after, before), np.float32)
    for row in range(after):
        centre = (row + 0.5) * before / after - 0.5
        for tap in range(int(centre) - 1, int(centre) + 3):
            d = abs(tap - centre)
            weight = 1.25 * d**3 - 2.25 * d**2 + 1 if d <= 1 else -0.75 * (d**3 - 5 * d**2 + 8 * d - 4)
            matrix[row, min(max(tap, 0), before - 1)] += weight
    return matrix
