"""Any sentence-transformers model, by name or from a folder."""

import shutil
import sys
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from inspector.align.encoders.encoder import EMBEDDING, Embedding, Progress, tokenizable
from inspector.core.errors import InputError, ServiceError, reason
from inspector.core.storage.disk import typed_path

_TEXTS_AT_ONCE = 64


class TransformerEncoder:
    """A sentence-transformers encoder. It uses a GPU if there is one, and never runs a model's own code."""

    def __init__(self, name: str) -> None:
        folder = typed_path(name)
        self._is_folder = bool(name) and folder.is_dir()
        if not self._is_folder and (not name or name[0] in "./~" or name.count("/") > 1 or folder.exists()):
            raise InputError(f"--encoder {name}: there is no such folder.")
        self.source = str(folder.absolute()) if self._is_folder else name
        self.name = folder.resolve().name if self._is_folder else name
        self.identity = f"sentence-transformers:{_fingerprint(folder) if self._is_folder else name}"
        self._model: Any = None

    def embed(self, texts: Sequence[str], progress: Progress) -> list[Embedding]:
        progress(EMBEDDING, 0, len(texts))
        if self._model is None:
            self._model = self._load()
        order = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        embeddings = {}
        for at in range(0, len(order), _TEXTS_AT_ONCE):
            chosen = order[at : at + _TEXTS_AT_ONCE]
            batch = [tokenizable(texts[n]) for n in chosen]
            vectors = self._model.encode(batch, normalize_embeddings=True, show_progress_bar=False)
            for n, text, vector in zip(chosen, batch, vectors, strict=True):
                embeddings[n] = Embedding(vector.astype("float32").tobytes(), self._horizon(text))
            progress(EMBEDDING, len(embeddings), len(texts))
        return [embeddings[n] for n in range(len(texts))]

    def _horizon(self, text: str) -> int | None:
        tokenizer, limit = getattr(self._model, "tokenizer", None), self._model.max_seq_length
        if not getattr(tokenizer, "is_fast", False) or tokenizer is None or not limit or limit >= len(text):
            return None
        encoding = tokenizer(text, truncation=True, max_length=limit).encodings[0]
        return max(end for _, end in encoding.offsets) if encoding.overflowing else None

    def _load(self) -> Any:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise InputError(
                f"the encoder {self.source} needs sentence-transformers. In the m3inspect folder, run "
                "`pip install '.[encoders]'`; docs/scoring.md says how to avoid the CUDA build of PyTorch."
            ) from None
        import logging

        from tqdm import tqdm

        # tqdm's default lock starts a helper process, which fails while the app has taken over stderr.
        tqdm.set_lock(threading.RLock())
        for library in ("sentence_transformers", "transformers", "huggingface_hub"):
            logging.getLogger(library).setLevel(logging.ERROR)
        failure: Exception | None = None
        for offline in (True,) if self._is_folder else (True, False):
            try:
                return SentenceTransformer(self.source, local_files_only=offline, trust_remote_code=False)
            except Exception as error:  # Each layer under sentence-transformers has errors of its own.
                failure = error
        cause = reason(failure).rstrip(".") if failure else ""
        if self._is_folder:
            raise InputError(f"{self.source}: this folder holds no sentence-transformers model ({cause}).")
        raise ServiceError(f"the encoder {self.source} could not be downloaded or loaded ({cause}).")


def has_gpu() -> bool:
    """PyTorch takes seconds to import, so it is asked only where there is a sign of one."""
    if not (find_spec("sentence_transformers") and (sys.platform == "darwin" or shutil.which("nvidia-smi"))):
        return False
    from sentence_transformers.util import get_device_name

    return bool(get_device_name() != "cpu")


def _fingerprint(folder: Path) -> str:
    files = [path for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern)) if path.is_file()]
    return (
        f"{folder.resolve()}:{[(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]}"
    )
