"""A user's folder of labelled frames."""

import numpy as np
from PIL import Image

COLOURS = np.array([[10, 20, 200], [255, 0, 0], [128, 128, 128]], np.uint8)
NAMES = ("floor", "shelf unit", "wall")
BY_NAME = "\n".join(NAMES)


def save_labels(ids, path, style="grey"):
    if style in ("grey", "grey as RGB", "16 bits"):
        picture = Image.fromarray(ids.astype(np.uint16 if style == "16 bits" else np.uint8))
        picture = picture.convert("RGB") if "RGB" in style else picture
    elif style == "indexed":
        picture = Image.fromarray(ids.astype(np.uint8))
        picture.putpalette(COLOURS.ravel())
    else:
        picture = Image.fromarray(COLOURS[ids])
        picture = picture.quantize(8) if style == "reordered palette" else picture.convert(style)
    picture.save(path)


def write_folder(root, frames, classes=BY_NAME, style="grey"):
    """Frames are colour, ids and depth in metres or None."""
    for index, (rgb, ids, depth) in enumerate(frames):
        for folder in ("images", "labels", *["depth"] * (depth is not None)):
            (root / folder).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rgb).save(root / f"images/frame {index}.jpg", quality=95)
        save_labels(ids, root / f"labels/frame {index}.png", style)
        if depth is not None:
            Image.fromarray((1000 * depth).astype(np.uint16)).save(
                root / f"depth/frame {index}.png"
            )
    (root / "classes.txt").write_text(classes)
    return root
