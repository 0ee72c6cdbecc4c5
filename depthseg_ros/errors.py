"""The errors this package raises on purpose. Their messages are written for users."""

from pydantic import ValidationError


class DepthsegError(Exception):
    """Base of every error whose message is enough to act on."""


class InputError(DepthsegError, ValueError):
    """An image, message, file or setting cannot be used."""


class NoDepthError(InputError):
    """A frame has no depth, and the model cannot estimate it."""


class BundleError(DepthsegError):
    """A model bundle or its encoder is missing or damaged."""


class BackendError(DepthsegError):
    """A back end cannot run the model on this machine."""


def describe(error: Exception) -> str:
    """An error in one line; for invalid settings, each one's name and what is wrong with it."""
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'the whole'}: {fault['msg']}"
        + ("" if isinstance(fault["input"], dict) else f" (got {fault['input']!r})")
        for fault in error.errors()
    )
