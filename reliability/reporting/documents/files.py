"""Write a file whole or not at all, and never over the data."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from reliability.errors import RatingsError
from reliability.words import listed

FilePath = str | os.PathLike[str]


def extension_of(path: FilePath, known: Collection[str]) -> str:
    """The lower-case extension, which must be one of `known`."""
    if not isinstance(path, str | os.PathLike):
        raise RatingsError(f"To save, give a file's path, not {type(path).__name__}.")
    extension = Path(path).suffix.lower()
    if extension not in known:
        raise RatingsError(
            f"Cannot tell how to save {os.fspath(path)!r}. "
            f"End the name with {listed(known, last='or')}."
        )
    return extension


def writable(path: FilePath, *, protected: str | None) -> Path:
    """The file that `path` leads to through any links, if it may be written."""
    name = repr(os.fspath(path))
    target = Path(os.path.realpath(os.path.expanduser(path)))
    source = os.path.expanduser(protected or "")
    exists = os.path.exists(target)
    if exists and os.path.exists(source) and os.path.samefile(source, target):
        raise RatingsError(f"{name} is the file that the data came from. Choose another name.")
    if not os.path.isdir(target.parent):
        raise RatingsError(
            f"Cannot save {name}: there is no folder {str(target.parent)!r}. Create it first."
        )
    if exists and not target.is_file():
        raise RatingsError(f"Cannot save {name}: it is a folder or a device. Choose another name.")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise RatingsError(f"Cannot save {name}: writing there is denied. Choose another place.")
    return target


@contextmanager
def replacing(path: FilePath, *, protected: str | None) -> Iterator[Path]:
    """Yield a temporary path with the same extension, which becomes `path` if all goes well."""
    target = writable(path, protected=protected)
    temporary = target.with_name(f".{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        temporary.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise RatingsError(
            f"Cannot save {os.fspath(path)!r}: {error.strerror or error}. Nothing was changed. "
            "Close the file if another program has it open, or choose another place."
        ) from error
