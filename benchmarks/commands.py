"""The command line, bag evaluation, and start-up with and without the cache."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import typer

from tools.scene import motorcycle

_FIRST_LABELS = (
    "import numpy, depthseg_ros\n"
    "depthseg_ros.Segmenter('indoor').segment(numpy.zeros((480, 640, 3), 'uint8')).labels\n"
)
_IMAGES = 20


def timed(*arguments: object, cache: Path | None = None) -> tuple[float, float]:
    """Seconds and peak resident megabytes of one Python process."""
    own_cache = {"XDG_CACHE_HOME": str(cache), "HF_HOME": _hub_cache()} if cache else {}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, env=os.environ | own_cache, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return time.perf_counter() - started, usage.ru_maxrss / 1e3


def _hub_cache() -> str:
    from huggingface_hub.constants import HF_HOME

    return HF_HOME


def main(bag: Path | None = None) -> None:
    """`bag` is one to time `depthseg eval` on."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for start in ("cold", "warm"):
            seconds, peak = timed("-c", _FIRST_LABELS, cache=folder / "cache")
            print(f"{start} start to first labels: {seconds:.2f} s, at most {peak:.0f} MB")
        for size in ((320, 240), (640, 480), (1920, 1080), (3840, 2160)):
            (images := folder / f"images{size[0]}").mkdir()
            for index in range(_IMAGES + 1):
                cv2.imwrite(str(images / f"{index}.jpg"), motorcycle(size)[0][..., ::-1])
            one, many = (
                timed(
                    "-m",
                    "depthseg_ros.cli",
                    "segment",
                    source,
                    "-o",
                    f"{source}_out",
                    cache=folder / "cache",
                )[0]
                for source in (images / "0.jpg", images)
            )
            each = 1000 * (many - one) / _IMAGES
            print(f"segment {size[0]}x{size[1]}: {one:.2f} s for one, {each:.0f} ms for each more")
        if bag:
            seconds, peak = timed("-m", "depthseg_ros.cli", "eval", bag, "-o", folder / "report")
            print(f"eval {bag.name}: {seconds:.1f} s, at most {peak:.0f} MB")


if __name__ == "__main__":
    typer.run(main)
