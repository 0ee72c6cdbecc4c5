"""Results as files: a subfolder for each output, and the palette."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from depthseg_ros.io.background import CODEC_THREADS, Background
from depthseg_ros.io.files import new_folder
from depthseg_ros.io.images import write_image
from depthseg_ros.outputs.frame_outputs import FrameOutputs
from depthseg_ros.outputs.palette_file import write_palette
from depthseg_ros.outputs.topics import IMAGE_TOPICS, TOPICS
from depthseg_ros.segmenter import Segmenter
from depthseg_ros.sources import Source, SourceFrame

if TYPE_CHECKING:
    from depthseg_ros.io.video import VideoWriter

FOLDER_OUTPUTS = [*IMAGE_TOPICS, "objects"]

_SUFFIXES = {"overlay": ".jpg", "depth": ".tiff", "objects": ".json"}  # TIFF keeps float32 metres


class LabelFolder:
    """Outputs are made in order, as objects' ids need, and `encoders` compress the pictures.

    With a `video`, the overlays go into that.
    """

    def __init__(
        self,
        folder: Path,
        outputs: Sequence[str],
        encoders: Background[None],
        video: "VideoWriter | None",
    ) -> None:
        self._folder, self._outputs = folder, outputs
        self._encoders, self._video = encoders, video

    def add(self, item: SourceFrame, made: FrameOutputs) -> None:
        for output in self._outputs:
            if output == "objects":
                records = json.dumps(made.object_records, indent=1)
                self._file(output, item).write_text(records, "utf-8")
            elif output == "overlay" and self._video:
                self._video.write(made.overlay, item.frame.stamp)
            else:
                pixels = TOPICS[output].value(made)
                self._encoders.submit(write_image, self._file(output, item), pixels)

    def _file(self, output: str, item: SourceFrame) -> Path:
        (self._folder / output).mkdir(exist_ok=True)
        return self._folder / output / f"{item.name}{_SUFFIXES.get(output, '.png')}"


@contextmanager
def new_label_folder(
    destination: Path,
    source: Source,
    segmenter: Segmenter,
    outputs: Sequence[str],
    is_worth_keeping: Callable[[], bool],
) -> Iterator[LabelFolder]:
    with new_folder(destination, is_worth_keeping) as folder, ExitStack() as stack:
        folder.mkdir()
        write_palette(segmenter.classes, folder)
        encoders, video = stack.enter_context(Background[None](CODEC_THREADS)), None
        if source.video_rate:
            from depthseg_ros.io.video import VideoWriter  # slow to import

            video = VideoWriter(folder / "overlay.mp4", source.video_rate)
            stack.callback(video.close)
        yield LabelFolder(folder, outputs, encoders, video)
