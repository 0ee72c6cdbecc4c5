"""`make demo`: the real node over DDS on a real image, with depth and without."""

import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import typer

from depthseg_ros.arrays import Array
from depthseg_ros.backends import unused_gpu_warning
from depthseg_ros.bundle.folder import Bundle
from depthseg_ros.geometry.resampling import resize_image
from depthseg_ros.outputs import painting
from tools.conversions import camera_info_message, header, image_message, pixels_of
from tools.harness import Client, Process, isolate_dds, node_command, wait_for
from tools.scene import motorcycle

FOLDER = Path("demo")
FRAMES = 20

_PROGRESS_SECONDS = 20
_README_SIZE = 1200, 600


class Run(NamedTuple):
    picture: Array
    frame_rate: float


def wait_until_ready(node: Process, client: Client) -> None:
    """Meanwhile it says what the node is doing: building engines can take many minutes."""
    while True:
        try:
            return node.wait_for_log("ready:", _PROGRESS_SECONDS)
        except TimeoutError:
            print(client.status.message if client.status else "starting", flush=True)


def run(client: Client, title: str, *, with_depth: bool) -> Run:
    rgb, depth, camera = motorcycle()
    seconds = []
    for _ in range(FRAMES):
        head = header(time.time_ns())
        frame = {"camera_info": camera_info_message(head, camera)}
        if with_depth:
            frame["depth"] = image_message(head, depth, "32FC1")
        started = time.perf_counter()
        answer = client.ask(frame | {"image": image_message(head, rgb, "rgb8")})
        seconds.append(time.perf_counter() - started)
    outputs = {name: pixels_of(message) for name, message in answer.items()}
    names = Bundle("indoor").model.classes
    labelled = painting.with_names(outputs["overlay"], outputs["labels"], names)
    picture = np.hstack([rgb, labelled, painting.colourise_depth(outputs["depth"], 1, 8)])
    cv2.rectangle(picture, (0, 0), (230, 44), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, title, (12, 31), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,) * 3, 2, cv2.LINE_AA)
    return Run(picture, frame_rate=1 / float(np.median(seconds)))


def main(small_copy: Path | None = None) -> None:
    """`small_copy` is a JPEG file that also gets the picture, at the README's size."""
    isolate_dds()
    print("Starting the node. The first start downloads the encoder.")
    with (
        Client(["labels", "overlay", "depth"]) as client,
        Process(node_command("segmentation", client.namespace)) as node,
    ):
        wait_until_ready(node, client)
        runs = {
            title: run(client, title, with_depth=with_depth)
            for title, with_depth in (("camera only", False), ("sensor depth", True))
        }
        backend = wait_for(lambda: client.diagnostics.get("back end"), "diagnostics")
    lines = [f"{title}: {each.frame_rate:.1f} frames/s" for title, each in runs.items()]
    lines.append(f"640x480 over DDS, one frame at a time, on {backend}")
    if warning := unused_gpu_warning(backend):
        lines.append(warning)
    picture = cv2.cvtColor(np.vstack([each.picture for each in runs.values()]), cv2.COLOR_RGB2BGR)
    FOLDER.mkdir(exist_ok=True)
    cv2.imwrite(str(FOLDER / "demo.png"), picture)
    if small_copy:
        small = resize_image(picture, _README_SIZE)
        small_copy.write_bytes(
            cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
        )
    (FOLDER / "frame_rate.txt").write_text("\n".join(lines) + "\n")
    print(*lines, f"Saved {FOLDER / 'demo.png'} and {FOLDER / 'frame_rate.txt'}", sep="\n")


if __name__ == "__main__":
    typer.run(main)
