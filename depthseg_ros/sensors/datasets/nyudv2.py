"""NYUDv2 (Silberman et al. 2012) with the 40 classes of Gupta et al. 2013, as image files."""

import colorsys

from depthseg_ros.architecture import UNLABELLED
from depthseg_ros.errors import InputError
from depthseg_ros.sensors.camera import Camera
from depthseg_ros.sensors.datasets.base import Dataset
from depthseg_ros.sensors.frame import LabelledFrame
from depthseg_ros.sensors.image_files import find_image, read_colour, read_depth, read_labels

_CLASSES = (
    "wall,floor,cabinet,bed,chair,sofa,table,door,window,bookshelf,picture,counter,blinds,desk,"
    "shelves,curtain,dresser,pillow,mirror,floor mat,clothes,ceiling,books,refridgerator,"
    "television,paper,towel,shower curtain,box,whiteboard,person,night stand,toilet,sink,lamp,"
    "bathtub,bag,otherstructure,otherfurniture,otherprop"
)


def _colour(index: int) -> tuple[int, int, int]:
    """Hues a golden angle apart, in three shades."""
    saturation, value = ((0.5, 0.95), (0.9, 0.8), (0.75, 0.55))[index % 3]
    red, green, blue = colorsys.hsv_to_rgb((0.58 + index * 0.381966) % 1, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


class Nyudv2(Dataset):
    """Depth is in millimetres; labels are 0 for void and 1 to 40."""

    name = "NYUDv2"
    folders = ("rgb", "depth", "labels")
    class_names = tuple(_CLASSES.split(","))
    palette = tuple(_colour(index) for index in range(len(class_names)))
    camera = Camera(640, 480, 518.86, 519.47, 325.58, 253.74)
    test_split = "test"
    usual_model = "indoor"
    terms = (
        "NYUDv2 (Silberman et al. 2012, classes by Gupta et al. 2013) is published for research "
        "use. Treat weights trained on it likewise."
    )

    def load(self, name: str) -> LabelledFrame:
        rgb, depth, labels = (find_image(self.root / folder, name) for folder in self.folders)
        ids = read_labels(labels)
        if ids.max() > len(self.class_names):
            raise InputError(f"{labels} holds id {ids.max()}, but NYUDv2's ids end at 40")
        classes = ids - 1
        classes[ids == 0] = UNLABELLED
        return LabelledFrame(read_colour(rgb), self.camera, classes, read_depth(depth))
