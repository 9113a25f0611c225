"""What leaves the app at a person's request: an image for the system's viewer, a text for a file."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.core.errors import InputError, reason
from inspector.core.jsontext import encodable
from inspector.core.storage.disk import typed_path

if TYPE_CHECKING:
    from PIL import Image


def view_image(image: "Image.Image") -> str:
    """Opens a fresh PNG of the image, so that the viewer never gets an untrusted file. Says what happened."""
    try:
        with tempfile.NamedTemporaryFile(prefix="m3inspect-", suffix=".png", delete=False) as file:
            image.save(file, "PNG")
        if sys.platform == "win32":
            os.startfile(file.name)
            return f"Opened {file.name}"
        has_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
        opener = shutil.which("open" if sys.platform == "darwin" else "xdg-open")
        if not (has_desktop and opener):
            return f"There is no image viewer here. Saved as {file.name}"
        quiet = subprocess.DEVNULL
        subprocess.Popen([opener, file.name], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError as error:
        raise InputError(f"The image cannot be opened: {reason(error)}.") from None
    return f"Opened {file.name}"


def save_text(text: str, name: str) -> Path:
    """Writes a new file; an existing one is never replaced."""
    path = typed_path(name)
    try:
        with path.open("xb") as file:
            file.write(encodable(text).encode())
    except FileExistsError:
        raise InputError(f"{path} exists already. Choose another name.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot save: {reason(error)}.") from None
    return path
