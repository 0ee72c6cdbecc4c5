"""Depth messages to float32 metres with 0 for no reading (REP 117, REP 118)."""

import struct

import numpy as np

from depthseg_ros.errors import InputError
from depthseg_ros.sensors.arrays import Array, check_image_size, size_of
from depthseg_ros.sensors.messages import Message, bytes_of, is_compressed
from depthseg_ros.sensors.pixels import open_picture, raw_pixels
from depthseg_ros.sensors.rvl import decode_rvl

MILLIMETRES = 1000.0

_ENCODINGS = {"16uc1": "uint16", "mono16": "uint16", "32fc1": "float32", "64fc1": "float64"}
_HEADER = struct.Struct("<iff")
_IMPLAUSIBLE_METRES = 300
_INFINITY_BITS = 0x7F800000
_JPEG_START = b"\xff\xd8\xff"


def decode_depth(message: Message) -> Array:
    """An Image, or a CompressedImage holding compressedDepth or a 16-bit PNG."""
    if is_compressed(message):
        return to_metres(_decompress(message))
    dtype = _ENCODINGS.get(message.encoding.lower())
    if dtype is None:
        raise InputError(
            f"the depth encoding {message.encoding!r} is not 16UC1 or mono16 (millimetres) "
            "or 32FC1 (metres)"
        )
    return to_metres(raw_pixels(message, dtype, 1)[..., 0])


def to_metres(values: Array, units_per_metre: float = MILLIMETRES) -> Array:
    """Integers are in the given unit; floats are metres already."""
    if values.dtype.kind == "f":
        return clean_depth(values)
    metres: Array = values.astype(np.float32) / np.float32(units_per_metre)
    return metres


def clean_depth(depth: Array) -> Array:
    """A float32 copy in which whatever is not finite and positive is 0."""
    if depth.ndim != 2 or depth.dtype.kind != "f":
        raise InputError(
            f"depth must be float32 metres of shape HxW, not {depth.dtype} {depth.shape}; "
            "divide millimetres by 1000"
        )
    check_image_size(*size_of(depth))
    depth = np.ascontiguousarray(depth, np.float32)
    # As unsigned integers, NaN and whatever is negative come after infinity.
    clean: Array = np.where(depth.view(np.uint32) < _INFINITY_BITS, depth, np.float32(0))
    sample = clean[::16, ::16]
    if 2 * np.count_nonzero(sample > _IMPLAUSIBLE_METRES) > np.count_nonzero(sample):
        raise InputError(
            f"most depths exceed {_IMPLAUSIBLE_METRES} m: floating-point depth must be in metres, "
            "not millimetres"
        )
    return clean


def depth_picture(data: Array | bytes) -> Array:
    """The values in a 16-bit or floating-point picture."""
    with open_picture(data) as picture:
        if picture.format == "JPEG":
            raise InputError(
                "this depth is JPEG-compressed, which destroys its values; "
                "use the raw image, compressedDepth or a 16-bit PNG"
            )
        if picture.mode[0] not in "IF":
            raise InputError(f"depth must have one 16-bit channel, but its mode is {picture.mode}")
        return np.asarray(picture)


def _decompress(message: Message) -> Array:
    data = bytes_of(message)
    if "compressedDepth" not in message.format or bytes(data[:3]) == _JPEG_START:
        return depth_picture(data)
    if len(data) <= _HEADER.size:
        raise InputError("the compressedDepth data is truncated")
    payload = data[_HEADER.size :]
    values = decode_rvl(payload) if "rvl" in message.format else depth_picture(payload)
    if not message.format.startswith("32FC1"):
        return values
    _, scale, offset = _HEADER.unpack_from(data.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.float32(0))
