"""The segmentation node with a back end that repeats one real answer, to time all the rest."""

import argparse
import sys
from typing import Any

from benchmarks.stand_in import stand_in_for
from depthseg_ros.nodes import segmentation
from depthseg_ros.segmenter import Segmenter


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--milliseconds", type=float, default=0)
    parser.add_argument("--overlap", action=argparse.BooleanOptionalAction, default=True)
    options, sys.argv[1:] = parser.parse_known_args()

    def load(**arguments: Any) -> Segmenter:
        segmenter = Segmenter(**arguments)
        stand_in_for(segmenter, options.milliseconds)
        # The node overlaps its steps on a back end that has a GPU's name.
        segmenter.backend = f"{'tensorrt' if options.overlap else 'openvino'} fp32 (stand-in)"
        return segmenter

    return segmentation.main(load)


if __name__ == "__main__":
    sys.exit(main())
