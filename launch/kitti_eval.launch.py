"""Replay a KITTI bag into the live node, score it, write the report and exit."""

import os

import yaml
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

# Default and description, by the nodes that take the argument.
BOTH = {
    "model": ("outdoor", "indoor, fast, outdoor, or the folder of a bundle."),
    "calibration": ("", "A calibration file or KITTI folder that replaces CameraInfo and TF."),
}
SEGMENTATION = {
    "backend": ("auto", "auto, tensorrt, openvino or torch."),
    "precision": ("auto", "auto, int8, fp16 or fp32."),
}
EVALUATION = {
    "bag": (None, "A ROS 1 or ROS 2 bag."),
    "mode": ("lockstep", "lockstep scores every frame; realtime reports drops and latency."),
    "output": ("", "A new folder for the report; one in reports/ by default."),
    "labels": ("", "A folder of ground-truth images, if the bag has none."),
    "label_space": ("auto", "What the ground truth's ids mean: auto, label-ids or train-ids."),
} | {
    f"{role}_topic": ("", "Found by type unless named; none leaves it out.")
    for role in ("image", "camera_info", "depth", "depth_camera_info", "points", "labels")
}
RECTIFIED = {"rectified": ("true", "Whether the images are rectified, as KITTI's are.")}


def finish(event: ProcessExited, context: LaunchContext) -> Shutdown | None:
    if context.is_shutdown:
        return None
    if event.returncode:  # only an exception makes `ros2 launch` itself exit with 1
        raise RuntimeError(f"{event.process_name} failed; its last message says why")
    return Shutdown(reason="the evaluation has ended")


def launch_nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    return [
        Node(
            package="depthseg_ros",
            executable=executable,
            # Apart from any robot, and from any other evaluation, in the same domain.
            namespace=f"evaluation_{os.getpid()}",
            remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
            parameters=[
                {
                    name: ParameterValue(given[name], value_type=str)
                    for name in names
                    if given[name]
                },
                {"rectified": yaml.safe_load(given["rectified"])},
            ],
            output="screen",
            on_exit=finish,
        )
        for executable, names in (
            ("segmentation_node", BOTH | SEGMENTATION),
            ("evaluation_node", BOTH | EVALUATION),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = (
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in (EVALUATION | BOTH | SEGMENTATION | RECTIFIED).items()
    )
    return LaunchDescription([*arguments, OpaqueFunction(function=launch_nodes)])
