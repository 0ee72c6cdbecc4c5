"""The node from publish to receive: what it can carry, its overhead, and its age under load."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from typing import NamedTuple

import numpy as np
import psutil
import typer

from depthseg_ros.geometry.projection import readings_as_points
from depthseg_ros.messages.fields import Message, stamp_of
from depthseg_ros.nodes.diagnostics import PERIOD_SECONDS
from depthseg_ros.nodes.ros_messages import ros_type
from depthseg_ros.outputs.topics import TOPICS
from tools.conversions import camera_info_message, cloud_message, header, image_message
from tools.harness import Client, Process, isolate_dds, node_command
from tools.scene import motorcycle

app = typer.Typer(help=__doc__)

VGA, FULL_HD = (640, 480), (1920, 1080)

_LIDAR_POINTS = 120_000


class Delivery(NamedTuple):
    sent: float  # frames a second
    served: float
    ages: list[float]  # milliseconds from publishing the image to receiving its last output


class Camera:
    """One real frame, shaken from side to side. `sensor` is depth, points or none."""

    def __init__(self, size: tuple[int, int], sensor: str = "depth") -> None:
        rgb, depth, camera = motorcycle(size)
        head, views = header(0), []
        for shift in (0, size[0] // 100):
            shifted = np.roll(depth, shift, axis=1)
            points = np.random.default_rng(0).permutation(readings_as_points(shifted, camera))
            every = {
                "camera_info": camera_info_message(head, camera),
                "depth": image_message(head, (1000 * shifted).astype(np.uint16), "16UC1"),
                "points": cloud_message(head, np.resize(points, (_LIDAR_POINTS, 3))),
                "image": image_message(head, np.roll(rgb, shift, axis=1), "rgb8"),
            }
            sent = "camera_info", sensor, "image"
            views.append({topic: every[topic] for topic in every if topic in sent})
        self._views = cycle(views)

    def frame(self) -> dict[str, Message]:
        head, messages = header(time.monotonic_ns()), next(self._views)
        for message in messages.values():
            message.header = head
        return messages


@contextmanager
def running(command: Sequence[str]) -> Iterator[Process]:
    with Process(command) as node:
        node.wait_for_log("ready")
        yield node


def deliver(client: Client, camera: Camera, rate: float, seconds: float) -> Delivery:
    started, sent, ages = time.monotonic(), 0, []
    heard = client.heard[client.outputs[-1]]
    heard.clear()
    while (elapsed := time.monotonic() - started) < seconds:
        client.publish(camera.frame())
        sent += 1
        while heard:
            output = heard.popleft()
            ages.append(1000 * output.time - output.stamp / 1e6)
        time.sleep(max(0, started + sent / rate - time.monotonic()))
    return Delivery(sent=sent / elapsed, served=len(ages) / elapsed, ages=ages)


@app.command()
def throughput(
    milliseconds: float = 0, overlap: bool = True, outputs: str = "labels", seconds: float = 4
) -> None:
    """Frames a second with a stand-in back end that takes the given time and no CPU.

    `outputs` are the topics to subscribe to, joined by commas. The last one's arrival is timed.
    """
    isolate_dds()
    stand_in = [sys.executable, "-m", "benchmarks.stand_in_node"]
    options = f"--milliseconds={milliseconds}", "--overlap" if overlap else "--no-overlap"
    for smoothing in (False, True):
        with Client(outputs.split(",")) as client:
            usual = node_command("segmentation", client.namespace, smoothing=smoothing)
            with running([*stand_in, *options, *usual[usual.index("--ros-args") :]]):
                for size, rate in ((VGA, 250), (FULL_HD, 75)):
                    camera = Camera(size)
                    client.ask(camera.frame())
                    deliver(client, camera, rate, seconds=1)
                    delivery = deliver(client, camera, rate, seconds)
                    median, p99 = np.percentile(delivery.ages, (50, 99))
                    print(
                        f"{size[0]}x{size[1]} with depth, smoothing {smoothing}: "
                        f"{delivery.sent:.0f} Hz in, {delivery.served:.0f} Hz out, "
                        f"age p50 {median:.1f}, p99 {p99:.1f} ms"
                    )


@app.command()
def overhead(model: str = "indoor", everything: bool = False, frames: int = 40) -> None:
    """Where the time of one frame at a time goes; with --everything, by sensor and size too."""
    isolate_dds()
    cases = [(VGA, "depth", ["labels"]), (VGA, "depth", ["labels", "objects", "obstacles"])]
    if everything:
        of_images = [name for name in TOPICS if name != "lidar_points"]
        cases += [(VGA, "depth", of_images), (VGA, "points", ["labels"]), (VGA, "none", ["labels"])]
        cases += [(size, "depth", ["labels"]) for size in ((320, 240), FULL_HD, (3840, 2160))]
    for size, sensor, outputs in cases:
        camera, seconds = Camera(size, sensor), []
        with (
            Client(outputs) as client,
            running(node_command("segmentation", client.namespace, model=model)),
        ):
            for _ in range(frames):
                client.ask(frame := camera.frame())
                received = max(client.heard[name][-1].time for name in outputs)
                seconds.append(received - stamp_of(frame["image"]) / 1e9)
            time.sleep(1.2 * PERIOD_SECONDS)
            print(
                f"{size[0]}x{size[1]} with {sensor}, {len(outputs)} outputs: "
                f"inference {client.diagnostics['inference p50 (ms)']} ms, "
                f"node overhead {client.diagnostics['overhead p50 (ms)']} ms, "
                f"publish to receive {1000 * np.median(seconds):.1f} ms"
            )


@app.command()
def overload(model: str = "indoor", rate: float = 45, minutes: float = 10) -> None:
    """The age of labels, and memory, when frames come faster than the model can take them."""
    isolate_dds()
    camera = Camera(VGA)
    with (
        Client() as client,
        running(node_command("segmentation", client.namespace, model=model)) as node,
    ):
        client.ask(camera.frame())
        memory = psutil.Process(node.popen.pid).memory_info
        deliver(client, camera, rate, seconds=20)
        before = memory().rss / 1e6
        delivery = deliver(client, camera, rate, 60 * minutes)
        after, inference = memory().rss / 1e6, client.diagnostics["inference p50 (ms)"]
    median, p99, oldest = np.percentile(delivery.ages, (50, 99, 100))
    print(
        f"{delivery.sent:.1f} Hz in for {minutes:g} min, {delivery.served:.1f} Hz out, inference "
        f"{inference} ms: age p50 {median:.0f}, p99 {p99:.0f}, max {oldest:.0f} ms; "
        f"resident {before:.0f} -> {after:.0f} MB ({after / before - 1:+.1%})"
    )


@app.command()
def cameras(model: str = "indoor", count: int = 2, rate: float = 30, seconds: float = 5) -> None:
    """A node for each camera: all taking every core, and each with its share of them."""
    isolate_dds()
    for threads in (0, max(1, len(os.sched_getaffinity(0)) // count)):
        with ExitStack() as stack:
            feeds = [(stack.enter_context(Client()), Camera(VGA)) for _ in range(count)]
            for client, camera in feeds:
                command = node_command(
                    "segmentation", client.namespace, model=model, threads=threads
                )
                stack.enter_context(running(command))
                client.ask(camera.frame())
            pool = stack.enter_context(ThreadPoolExecutor(count))
            jobs = [pool.submit(deliver, *feed, rate, seconds) for feed in feeds]
        deliveries = [job.result() for job in jobs]
        served = " + ".join(f"{delivery.served:.1f}" for delivery in deliveries)
        median, p99 = np.percentile([age for each in deliveries for age in each.ages], (50, 99))
        print(f"threads {threads}: {served} Hz out, age p50 {median:.0f}, p99 {p99:.0f} ms")


@app.command()
def clouds(frames: int = 30) -> None:
    """How many 1080p clouds a best-effort subscriber gets."""
    isolate_dds()
    camera = Camera(FULL_HD)
    with Client() as client, running(node_command("segmentation", client.namespace, model="fast")):
        client.listen("points", ros_type(TOPICS["points"].kind), reliable=False)
        arrived = 0
        for _ in range(frames):
            client.ask(camera.frame())
            time.sleep(0.3)
            arrived += len(client.heard.pop("points", ()))
    print(f"{arrived} of {frames} clouds arrived")


if __name__ == "__main__":
    app()
