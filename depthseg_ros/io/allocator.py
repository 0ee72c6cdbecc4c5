"""The C library's allocator, set for a program that frees and needs the same memory each frame."""

import ctypes

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # as glibc's malloc.h numbers them
_MEGABYTE = 2**20


def reuse_freed_memory() -> None:
    """By default glibc hands a freed image back to the kernel, and faults the next one in by page.

    That takes longer than filling it. This acts on the whole process, so it is for our own programs
    and not for the library.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_MMAP_THRESHOLD, 32 * _MEGABYTE)  # the most that it takes
        mallopt(_TRIM_THRESHOLD, 128 * _MEGABYTE)
        mallopt(_ARENA_MAX, 1)  # or each thread would keep spare memory of its own
