"""What went wrong while reading or labelling, told once and kept for the report."""

import logging
import re
import threading

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_lock = threading.Lock()  # reading, labelling and writing each have a thread


class Problems(dict[str, str]):
    """By what is affected, such as `depth not in use`, the reasons why."""

    def __init__(self) -> None:
        super().__init__()
        self._told: set[tuple[str, str]] = set()

    def note(self, what: str, reason: str, first_at: str = "") -> None:
        """A reason that differs from an earlier one only in its numbers is not told again."""
        kind = what, _NUMBER.sub("", reason)
        told = f"{reason} (first at {first_at})" if first_at else reason
        with _lock:
            if kind in self._told:
                return
            self._told.add(kind)
            self[what] = f"{self[what]}; {told}" if what in self else told
        log.warning("%s: %s", what, told)
