"""Every parameter, declared once. ROS parameters, launch arguments and `--set` keys follow.

`ros2 launch` imports this under the system's Python, so it uses the standard library alone.
"""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal


def parameter(default: Any, description: str, **limits: object) -> Any:
    """`limits` are pydantic's, such as `ge` and `le`."""
    return field(default=default, metadata={"description": description, **limits})


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """A group of parameters. `settings.validated` makes one from a user's values."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}

    def values_of(self, group: type["Parameters"]) -> dict[str, Any]:
        return {declared.name: getattr(self, declared.name) for declared in fields(group)}


@dataclass(frozen=True, kw_only=True)
class ModelParameters(Parameters):
    """What `Segmenter` loads, and where it runs it."""

    model: str = parameter("indoor", "indoor, indoor_large, fast, outdoor, or a bundle's folder.")
    backend: str = parameter("auto", "What runs the network; auto takes the fastest that works.")
    precision: str = parameter("auto", "auto, int8, fp16 or fp32.")
    threads: int = parameter(0, "Threads of the CPU back end; 0 uses every core.", ge=0)
    plugin: bool = parameter(True, "False keeps TensorRT from trying the 3DN-Conv plugin.")
    classes: str = parameter(
        "", "Your own classes: a YAML file that groups the model's, or a name such as navigation."
    )


@dataclass(frozen=True, kw_only=True)
class SegmenterParameters(ModelParameters):
    """All of `Segmenter`'s arguments."""

    confidence_threshold: float = parameter(
        0.0, "Pixels less probable than this, from 0 to 1, become 255.", ge=0, le=1
    )


@dataclass(frozen=True, kw_only=True)
class StreamParameters(Parameters):
    """The arguments of `Segmenter.stream`."""

    depth_unit: float = parameter(
        0.0,
        "Metres in one unit of the depth image, or of the cloud if there is no depth image. A "
        "sensor whose unit is stated is trusted. 0 takes millimetres for integers, else metres.",
        ge=0,
    )
    points_unit: float = parameter(0.0, "As depth_unit, for the cloud alone.", ge=0)
    trust_sensors: bool = parameter(
        False, "Use depth that looks too far or frozen, and label images that look blank."
    )
    rotation: int | Literal["auto"] = parameter(
        "auto", "Degrees clockwise that turn the image upright: 0, 90, 180, 270, or auto by pose."
    )
    ignore_mask: str = parameter(
        "", "A picture that is white where the camera sees the robot itself, and black elsewhere."
    )
    smoothing: bool = parameter(True, "Steady the labels by carrying them from frame to frame.")
    sharp_edges: bool = parameter(True, "Move borders between labels onto a depth image's edges.")
    estimated_points: bool = parameter(False, "Use estimated depth too in objects and clouds.")
    object_classes: str | list[str] = parameter(
        "auto",
        "The classes whose objects are found; auto is all but surfaces such as floor and sky.",
    )
    obstacle_height: float = parameter(
        0.05, "Metres above the ground from which a point is in `obstacles`.", gt=0, le=10
    )
    keep_off_classes: str | list[str] = parameter(
        "auto", "Classes that are in `obstacles` even when flat; auto has people and terrain."
    )


@dataclass(frozen=True, kw_only=True)
class CameraParameters(Parameters):
    """The camera's lens and pose, for topics and files alike."""

    calibration: str = parameter(
        "", "A calibration file or KITTI folder that replaces CameraInfo and TF."
    )
    kitti_camera: int = parameter(2, "Which camera of a KITTI calibration.", ge=0, le=3)
    rectified: bool | Literal["auto"] = parameter(
        "auto", "Whether the image is rectified; auto goes by the topic's name."
    )
    camera_height: float = parameter(
        0.0, "Metres above the ground; 0 leaves the pose to TF.", ge=0, le=1000
    )
    camera_pitch: float = parameter(0.0, "Radians; positive looks down.", ge=-1.5708, le=1.5708)
    camera_roll: float = parameter(
        0.0, "Radians; positive lowers the right side.", ge=-3.1416, le=3.1416
    )


@dataclass(frozen=True, kw_only=True)
class SensorParameters(CameraParameters, StreamParameters):
    """How a robot's topics become frames, live or from a bag."""

    sync_tolerance: float = parameter(
        0.06,
        "Largest gap between image and depth stamps, in seconds. One dropped message is bridged.",
        ge=0,
        le=10,
    )
    depth_wait: float = parameter(
        0.15, "Longest wait for depth that is on its way, in seconds.", ge=0, le=1
    )
    depth_time_offset: float = parameter(0.0, "Seconds added to depth and cloud stamps.")
    depth_registered: bool = parameter(
        False, "Take depth as registered to the image, whatever its frame id."
    )
    image_axes: Literal["auto", "optical", "x_forward"] = parameter(
        "auto", "The axes of the image's TF frame: optical (z forward) or x_forward; auto asks TF."
    )
    ground_frame: str = parameter(
        "", "A TF frame on the ground, with z up, or none. Empty tries base_footprint."
    )
    imu_topic: str = parameter("", "An IMU that gives the camera's pitch and roll.")


@dataclass(frozen=True, kw_only=True)
class BagParameters(SensorParameters):
    """Which of a bag's topics to read. Each is found by its type unless it is named."""

    image_topic: str = parameter("", "The camera's topic, if the bag has several.")
    camera_info_topic: str = parameter("", "Its CameraInfo topic, or none.")
    depth_topic: str = parameter("", "The depth image topic, or none.")
    depth_camera_info_topic: str = parameter("", "Depth's CameraInfo topic, or none.")
    points_topic: str = parameter("", "The LIDAR topic, or none.")
    labels_topic: str = parameter("", "The ground-truth topic, or none.")


@dataclass(frozen=True, kw_only=True)
class OutputParameters(Parameters):
    """What is made from a result."""

    mask_classes: str | list[str] = parameter(
        "", "The classes in `mask`: a list of names, or names joined by commas."
    )
    cloud_step: int = parameter(
        1,
        "Put every nth row and column in `points`, `cloud_labels` and `cloud_confidence`.",
        ge=1,
        le=64,
    )
    overlay_opacity: float = parameter(0.55, "Weight of the labels in `overlay`.", ge=0, le=1)


@dataclass(frozen=True, kw_only=True)
class NodeParameters(SegmenterParameters, SensorParameters, OutputParameters):
    """The segmentation node's."""

    autostart: bool = parameter(True, "False leaves the lifecycle transitions to a manager.")
