"""Gets a model's file from the Hugging Face cache, downloading it the first time."""

import io
import threading
from typing import Any

from inspector.align.encoders.encoder import DOWNLOADING, Progress
from inspector.core.errors import ServiceError, reason


def model_file(repository: str, revision: str, name: str, progress: Progress) -> str:
    """The file's path. Asks the network only when the file is not there yet."""
    import logging

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    if isinstance(path := try_to_load_from_cache(repository, name, revision=revision), str):
        return path

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress(DOWNLOADING, self.n, self.total or 0)

    # tqdm's default lock starts a helper process, which fails while the app has taken over stderr.
    Bar.set_lock(threading.RLock())
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    progress(DOWNLOADING, 0, 0)
    try:
        return str(hf_hub_download(repository, name, revision=revision, tqdm_class=Bar))
    except Exception as error:  # The hub raises its HTTP library's errors too, and that library varies.
        raise ServiceError(
            f"{repository} is not on this machine and could not be downloaded from huggingface.co "
            f"({reason(error.__cause__ or error).rstrip('.')}). Connect once, or pass --encoder FOLDER, "
            "or --encoder lexical for rough scores that need no model."
        ) from None
