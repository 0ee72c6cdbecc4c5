"""A copy of a bag with the node's output topics added."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from depthseg_ros.errors import InputError
from depthseg_ros.io.bags.bag_messages import bag_message
from depthseg_ros.io.bags.reader import Bag
from depthseg_ros.io.bags.writer import BagWriter, new_bag
from depthseg_ros.messages import contents
from depthseg_ros.outputs.frame_outputs import FrameOutputs
from depthseg_ros.outputs.topics import TOPICS
from depthseg_ros.sources import SourceFrame

_NAMESPACE = "/segmentation/"


class LabelledBag:
    """Writes in order of time, for readers that go through the file from front to back."""

    def __init__(self, bag: Bag, writer: BagWriter, outputs: Sequence[str]) -> None:
        self._bag, self._writer = bag, writer
        self._outputs = dict.fromkeys(["camera_info", *outputs])
        self._written: set[str] = set()
        self._originals = bag.recording.records(bag.recording.kinds)
        self._next = next(self._originals, None)

    def add(self, item: SourceFrame, made: FrameOutputs) -> None:
        assert item.image
        header, time = item.image.message.header, self._bag.log_time(item.image)
        self._copy_until(time)
        if not self._written:
            segmenter = made.segmenter
            info = contents.label_info(
                header, segmenter.class_names, segmenter.confidence_threshold
            )
            self._writer.write(f"{_NAMESPACE}label_info", time, bag_message(info), latched=True)
        for name in self._outputs:
            if output := TOPICS[name].contents(made, header):
                self._writer.write(_NAMESPACE + name, time, bag_message(output))
                self._written.add(name)

    def finish(self) -> None:
        self._copy_until(float("inf"))
        for name in self._outputs.keys() - self._written:
            reason = "no frame had the sensor that it is made from"
            self._bag.problems.note(f"{_NAMESPACE}{name} is not written", reason)

    def _copy_until(self, time: float) -> None:
        while self._next and self._next.time <= time:
            if record := self._bag.recording.as_ros2(self._next):
                self._writer.copy(record)
            self._next = next(self._originals, None)


@contextmanager
def new_labelled_bag(
    destination: Path, bag: Bag, outputs: Sequence[str], is_worth_keeping: Callable[[], bool]
) -> Iterator[LabelledBag]:
    if any(topic.startswith(_NAMESPACE) for topic in bag.recording.kinds):
        raise InputError(f"{bag.path} already has {_NAMESPACE} topics")
    with new_bag(destination, is_worth_keeping) as writer:
        labelled = LabelledBag(bag, writer, outputs)
        yield labelled
        labelled.finish()
