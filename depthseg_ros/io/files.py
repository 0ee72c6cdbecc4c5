"""Writing files so that a crash never leaves half of one, and recognising them by content."""

import errno
import hashlib
import logging
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from depthseg_ros.errors import InputError

log = logging.getLogger(__name__)

_SCRATCH_PREFIX = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# What a fresh disk holds at its root, or a desktop puts there.
_HOUSEKEEPING = ("lost+found", "System Volume Information", ".Trash", ".DS_Store", _SCRATCH_PREFIX)


@contextmanager
def atomic_path(destination: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to; it becomes `destination` only on success."""
    with _scratch(destination.parent, destination) as partial:
        yield partial
        os.replace(partial, destination)


@contextmanager
def new_folder(destination: Path, is_worth_keeping: Callable[[], bool] = bool) -> Iterator[Path]:
    """As `atomic_path`, for a folder that replaces nothing. The caller makes the yielded one.

    After Ctrl-C or an error other than a full disk, one that is worth keeping gets another name.
    """
    check_new_folder(destination)
    destination = destination.resolve()
    # An empty folder that is there already may be a mount point, which cannot be replaced.
    home = destination if destination.exists() else destination.parent
    with _scratch(home, destination) as partial:
        try:
            yield partial
        except (Exception, KeyboardInterrupt) as error:
            if is_worth_keeping() and getattr(error, "errno", None) not in _NO_ROOM:
                kept = _set_aside(partial, home, f"{destination.name}-unfinished-")
                log.warning("what was done so far is kept in %s", kept)
            raise
        if _is_taken(destination):
            kept = _set_aside(partial, home, f"{destination.name}-")
            raise InputError(f"something else wrote {destination} meanwhile; the result is {kept}")
        if destination.exists():
            for entry in list(partial.iterdir()):
                entry.rename(destination / entry.name)
        else:
            partial.rename(destination)


def check_new_folder(destination: Path) -> None:
    if _is_taken(destination):
        raise InputError(f"{destination} exists already; remove it or choose another name")


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _set_aside(folder: Path, home: Path, prefix: str) -> Path:
    return folder.replace(tempfile.mkdtemp(prefix=prefix, dir=home))


def _is_taken(destination: Path) -> bool:
    if not destination.is_dir():
        return destination.exists()
    return any(not entry.name.startswith(_HOUSEKEEPING) for entry in destination.iterdir())


@contextmanager
def _scratch(home: Path, destination: Path) -> Iterator[Path]:
    """A path of the destination's name in a hidden folder, which is removed whatever happens."""
    home.mkdir(parents=True, exist_ok=True)
    with _unwinding_when_terminated():
        scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=home))
        try:
            yield scratch / destination.name
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise OSError(error.errno, os.strerror(error.errno), str(destination)) from error
            raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """By default these signals end Python without running any `finally`."""

    def leave(number: int, _frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    can_handle = threading.current_thread() is threading.main_thread()
    unhandled = [
        number
        for number in (signal.SIGTERM, signal.SIGHUP)
        if can_handle and signal.getsignal(number) == signal.SIG_DFL
    ]
    for number in unhandled:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
