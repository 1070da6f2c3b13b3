"""Write a file atomically."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from adsopt.errors import AdsoptError, UsageError


def save(path: Path, content: bytes) -> None:
    """A reader of the path sees either the old file or the complete new one."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise AdsoptError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def plot_format(path: Path) -> str:
    """Call it before the work whose result is drawn, so that a mistyped name wastes no time."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("The name given to --plot must end in .png, .svg or .pdf.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Choose another place for --plot.")
    return path.suffix[1:].lower()
