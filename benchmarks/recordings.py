"""One real scene, panned across, as a dataset's folder, a video and a bag."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthseg_ros import Segmenter
from depthseg_ros.arrays import Array
from depthseg_ros.io.bags import writer
from depthseg_ros.io.images import write_image
from depthseg_ros.io.video import VideoWriter
from tools.scene import motorcycle

_RATE = 30
_PAN = 0.005  # of the width, for each frame


class Recordings(NamedTuple):
    dataset: Path  # JPEGs in images/, with the model's own labels as the truth
    video: Path
    bag: Path  # of raw images, without ground truth


def record(
    folder: Path, segmenter: Segmenter, size: tuple[int, int], frames: int, *, with_depth: bool
) -> Recordings:
    rgb, depth, camera = motorcycle(size)
    scene = {"images": rgb, "labels": segmenter.segment(rgb).labels}
    if with_depth:
        scene["depth"] = (1000 * depth).astype(np.uint16)
    made = Recordings(folder / "dataset", folder / "video.mp4", folder / "bag")
    for kind in scene:
        (made.dataset / kind).mkdir(parents=True)
    names = [f"frame{number:06d}" for number in range(frames)]
    (made.dataset / "classes.txt").write_text("\n".join(segmenter.class_names), "utf-8")
    (made.dataset / "all.txt").write_text("\n".join(names), "utf-8")
    with closing(VideoWriter(made.video, _RATE)) as video, writer.new_bag(made.bag) as bag:
        for number, view in enumerate(_panned(scene, frames)):
            for kind, pixels in view.items():
                suffix = ".jpg" if kind == "images" else ".png"
                write_image(made.dataset / kind / (names[number] + suffix), pixels)
            video.write(view["images"])
            time = (number + _RATE) * 10**9 // _RATE
            head = writer.header(time, "camera_optical")
            bag.write("/camera/camera_info", time, writer.camera_info_message(head, camera))
            if with_depth:
                bag.write("/camera/depth", time, writer.image_message(head, view["depth"], "16UC1"))
            bag.write("/camera/image_raw", time, writer.image_message(head, view["images"], "rgb8"))
    return made


def _panned(scene: dict[str, Array], frames: int) -> Iterator[dict[str, Array]]:
    for number in range(frames):
        shift = round(number * _PAN * scene["images"].shape[1])
        yield {kind: np.roll(pixels, shift, axis=1) for kind, pixels in scene.items()}
