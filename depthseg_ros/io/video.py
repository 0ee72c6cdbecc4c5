"""Video files, through PyAV: frames with their own times, and damage that costs only itself."""

import heapq
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer, OutputContainer

from depthseg_ros.arrays import Array, check_image_size, size_of
from depthseg_ros.errors import InputError
from depthseg_ros.geometry.resampling import resize_image

# Before version 19, PyAV refuses a file whose title is not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
_USUAL_RATE = 30
_LONGEST_STILL = 10  # seconds
_TICK = Fraction(1, 90_000)  # seconds


class VideoFrame(NamedTuple):
    number: int  # damaged frames count too
    seconds: float
    decoded: av.VideoFrame

    @property
    def rgb(self) -> Array:
        """Turned upright, as a player shows it."""
        check_image_size(self.decoded.width, self.decoded.height)
        stored = self.decoded.to_ndarray(format="rgb24")
        return np.ascontiguousarray(np.rot90(stored, round(self.decoded.rotation / 90)))


class VideoReader:
    """`frame_count` is the file's claim, which may be 0. `lost` is known once all is read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.lost = 0
        with self._open() as container:
            stream = container.streams.video[0]
            if stream.codec_context.width:  # else it shows only in the frames
                check_image_size(stream.codec_context.width, stream.codec_context.height)
            self.rate = float(stream.average_rate or stream.guessed_rate or _USUAL_RATE)
            self._duration = _duration(container)
            self._is_counted = bool(stream.frames)
            self.frame_count = stream.frames or round(self._duration * self.rate)

    def __iter__(self) -> Iterator[VideoFrame]:
        numbers, seconds, self.lost = count(), -math.inf, 0
        for decoded in self._decode():
            number = next(numbers)
            if decoded is None:
                self.lost += 1
                continue
            if decoded.time is not None and decoded.time > seconds:
                seconds = decoded.time
            else:  # bare streams have no times, and joined ones start over
                seconds = seconds + 1 / self.rate if math.isfinite(seconds) else 0.0
            yield VideoFrame(number, seconds, decoded)

    def _decode(self) -> Iterator[av.VideoFrame | None]:
        """Frames in the order they are shown, with None for each that is damaged or cut off."""
        damaged: list[float] = []  # a heap of their times, since frames are stored out of order
        packets, start, end = 0, math.inf, -math.inf
        with self._open() as container:
            stream = container.streams.video[0]
            for packet in _packets(container):
                if packet and packet.pts is not None and packet.time_base:
                    shown = float(packet.pts * packet.time_base)
                    lasts = float((packet.duration or 0) * packet.time_base)
                    start, end = min(start, shown), max(end, shown + lasts)
                else:
                    shown = -math.inf
                packets += packet is not None
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    heapq.heappush(damaged, shown)
                    continue
                for frame in frames:
                    frame.time_base = stream.time_base or _TICK  # the last few come without
                    while damaged and (frame.time is None or damaged[0] < frame.time):
                        heapq.heappop(damaged)
                        yield None
                    yield frame
        yield from [None] * (len(damaged) + self._cut_off(packets, end - start))

    def _cut_off(self, packets: int, seconds: float) -> int:
        """Fewer frames than claimed prove nothing alone: AVI counts those that a camera dropped."""
        if not math.isfinite(seconds):
            return 0
        by_count, by_time = self.frame_count - packets, (self._duration - seconds) * self.rate
        if self._is_counted:
            return max(by_count, 0) if by_time > 0.5 else 0
        return round(by_time) if by_time > 2.5 else 0

    def _open(self) -> InputContainer:
        refusal = InputError(f"{self._path} is not an image, a bag or a video that can be read")
        try:
            container: InputContainer = av.open(
                str(self._path.resolve()),
                "r",
                container_options={"protocol_whitelist": "file"},  # a playlist may name a URL
                **_ANY_TAGS,
            )
        except av.FFmpegError as error:
            raise refusal from error
        videos = container.streams.video
        # FFmpeg would film a text file scrolling by.
        if not videos or videos[0].codec_context is None or container.format.name == "tty":
            container.close()
            raise refusal
        return container


def _packets(container: InputContainer) -> Iterator["av.Packet[av.VideoStream] | None"]:
    """As far as the file goes. The None at the end empties the decoder."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(container.streams.video[0]) if packet.size)
    yield None


def _duration(container: InputContainer) -> float:
    """Of the pictures, in seconds; 0 if the file does not say. The sound may be longer."""
    stream = container.streams.video[0]
    if container.format.name == "avi" and stream.time_base:
        return float(stream.frames * stream.time_base)  # its duration is shortened to fit the file
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if end := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):
        hours, minutes, seconds = map(float, end.groups())  # Matroska's, counted from time 0
        start = float((stream.start_time or 0) * (stream.time_base or 0))
        return 3600 * hours + 60 * minutes + seconds - start
    if container.duration and len(container.streams) == 1:
        return (container.duration - (container.start_time or 0)) / av.time_base
    return 0.0


class VideoWriter:
    """An H.264 MP4 file of RGB frames, at the size of the first."""

    def __init__(self, path: Path, rate: float) -> None:
        self._path, self._rate = path, rate
        self._container: OutputContainer | None = None
        self._seconds = -1 / rate
        self._stamp: float | None = None

    def write(self, rgb: Array, stamp: float | None = None) -> None:
        """Frames are as far apart as their stamps, or as the rate says where those jump."""
        if self._container is None:
            self._container = self._open(size_of(rgb))
        stream = self._container.streams.video[0]
        codec = stream.codec_context
        step = 0.0 if stamp is None or self._stamp is None else stamp - self._stamp
        self._seconds += step if 2 * _TICK < step <= _LONGEST_STILL else 1 / self._rate
        self._stamp = stamp
        if size_of(rgb) != (codec.width, codec.height):
            rgb = resize_image(rgb, (codec.width, codec.height))
        planes: Array = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)  # in a third of FFmpeg's time
        frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        frame.pts, frame.time_base = round(self._seconds / _TICK), _TICK
        self._container.mux(stream.encode(frame))

    def close(self) -> None:
        if self._container is not None:
            with self._container as container:
                self._container = None
                container.mux(container.streams.video[0].encode())

    def _open(self, size: tuple[int, int]) -> OutputContainer:
        container = av.open(str(self._path.resolve()), "w", format="mp4")
        rate = Fraction(self._rate).limit_denominator(1001)
        # A slower preset would halve the file, and take as long over a frame as the network does.
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "bf": "0"})
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)  # 4:2:0 needs even sides
        codec.pix_fmt, codec.time_base = "yuv420p", _TICK
        return container
