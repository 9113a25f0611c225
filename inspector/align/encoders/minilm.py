"""The paper's encoder, all-MiniLM-L6-v2, on ONNX Runtime."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

from inspector.align.encoders.download import model_file
from inspector.align.encoders.encoder import EMBEDDING, Embedding, Progress, tokenizable
from inspector.align.encoders.transformer import TransformerEncoder, has_gpu
from inspector.core.errors import InspectorError, InspectorWarning, ServiceError, reason

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 256
# Larger batches are slower on a CPU, and each holds more memory.
_BATCH_TOKENS = 384
_MOST_WORKERS = 8
_ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
# Fewer texts are done on the CPU sooner than PyTorch starts.
_GPU_FROM = 5_000

Tokens = tuple[int, ...]


class MiniLMEncoder:
    """The MiniLM encoder. It averages over at most 256 tokens, as sentence-transformers does."""

    name = source = "all-MiniLM-L6-v2"
    identity = f"{REPOSITORY}@{REVISION}/{MAX_TOKENS}"

    def __init__(self) -> None:
        self._session: Any = None
        self._tokenizer: Any = None
        self._fallback: TransformerEncoder | None = None
        self._on_gpu: TransformerEncoder | None = None
        self._asked = 0
        self._cores = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        self._workers = min(self._cores, _MOST_WORKERS)

    def embed(self, texts: Sequence[str], progress: Progress) -> list[Embedding]:
        if (on_gpu := self._embed_on_gpu(texts, progress)) is not None:
            return on_gpu
        if self._session is None and self._fallback is None:
            self._load(progress)
        if self._fallback:
            return self._fallback.embed(texts, progress)
        from concurrent.futures import ThreadPoolExecutor

        encodings = [self._tokenizer.encode(tokenizable(text)) for text in texts]
        sequences = dict.fromkeys(tuple(encoding.ids) for encoding in encodings)
        total, done = sum(map(len, sequences)), 0
        vectors: dict[Tokens, bytes] = {}
        # One batch a core beats all cores on one batch, whose matrices are too small to share out.
        pool = ThreadPoolExecutor(self._workers)
        try:
            for embedded in pool.map(self._infer, _batches(sequences)):
                vectors.update(embedded)
                done += sum(map(len, embedded))
                progress(EMBEDDING, done, total)
        finally:
            pool.shutdown(cancel_futures=True)
        return [
            Embedding(vectors[tuple(e.ids)], e.offsets[-2][1] if e.overflowing else None) for e in encodings
        ]

    def _embed_on_gpu(self, texts: Sequence[str], progress: Progress) -> list[Embedding] | None:
        """None while the job is small, where there is no GPU, and for good once the GPU has failed."""
        before, self._asked = self._asked, self._asked + len(texts)
        try:
            if before < _GPU_FROM <= self._asked and has_gpu():
                self._on_gpu = TransformerEncoder(_ORIGINAL)
            return self._on_gpu.embed(texts, progress) if self._on_gpu else None
        # A model that cannot be downloaded, a GPU that is full, or a broken install of PyTorch or CUDA.
        except (InspectorError, RuntimeError, ImportError, OSError) as error:
            self._on_gpu = None
            message = f"the GPU failed, so embedding goes on with the CPU ({reason(error).rstrip('.')})."
            warnings.warn(message, InspectorWarning, stacklevel=2)
            return None

    def _load(self, progress: Progress) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            if not find_spec("sentence_transformers"):
                raise ServiceError(
                    f"the default encoder needs onnxruntime ({reason(error)}). "
                    "Try `pip install onnxruntime`; "
                    "where that has no wheel, use Python 3.13 on macOS, Windows or a Linux with glibc. "
                    "Or pass --encoder lexical for rough scores that need no model."
                ) from None
            self._fallback = TransformerEncoder(_ORIGINAL)
            return
        from tokenizers import Tokenizer

        weights = model_file(REPOSITORY, REVISION, "onnx/model.onnx", progress)
        vocabulary = model_file(REPOSITORY, REVISION, "tokenizer.json", progress)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._cores // self._workers
        options.log_severity_level = 4
        try:
            # The weights first, because memory peaks while they load.
            session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._tokenizer, self._session = Tokenizer.from_file(vocabulary), session
        except Exception as error:  # Both libraries raise plain Exception for a damaged file.
            raise ServiceError(
                f"the model cannot be loaded ({reason(error)}). "
                f"Delete {weights.partition('snapshots')[0]} and it will be downloaded again."
            ) from None
        # The model's tokenizer.json asks for 128 tokens and for padding.
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def _infer(self, batch: list[Tokens]) -> dict[Tokens, bytes]:
        import numpy as np

        ids = np.array(batch, dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        pooled = self._session.run(None, inputs)[0].mean(axis=1)
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
        return {tokens: vector.tobytes() for tokens, vector in zip(batch, pooled, strict=True)}


def _batches(sequences: Iterable[Tokens]) -> Iterator[list[Tokens]]:
    """Batches of one length each: with no padding, a vector does not depend on the rest of its batch."""
    by_length = defaultdict(list)
    for tokens in sequences:
        by_length[len(tokens)].append(tokens)
    for length, group in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS // length)
        for at in range(0, len(group), size):
            yield group[at : at + size]
