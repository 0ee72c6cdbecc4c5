"""The segmentation node, with presets for common cameras and an optional RViz."""

import os
import re
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

# `ros2 launch` runs the system's Python, which lacks our dependencies: import nothing of ours.
CONFIG = Path(get_package_share_directory("depthseg_ros")) / "config"
CAMERAS = yaml.safe_load((CONFIG / "cameras.yaml").read_bytes())
PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
PROFILE_VARIABLE = PROFILE_VARIABLES[os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")]

TOPICS = {
    "image": "Colour topic: Image or CompressedImage.",
    "camera_info": "The colour camera's CameraInfo topic; by default the one beside the image.",
    "depth": "Depth topic: Image or compressedDepth.",
    "depth/camera_info": "The depth camera's CameraInfo topic; by default the one beside depth.",
    "points": "LIDAR topic: PointCloud2.",
}
TEXT_PARAMETERS = {
    "model": "indoor, fast, outdoor, or the folder of a bundle.",
    "backend": "auto, tensorrt, openvino or torch.",
    "precision": "auto, int8, fp16 or fp32.",
    "calibration": "A calibration file or KITTI folder that replaces CameraInfo and TF.",
    "ground_frame": "A TF frame on the ground, for the camera's pose; base_footprint is tried.",
    "imu_topic": "An IMU that gives the camera's pitch and roll.",
    "mask_classes": "The classes in segmentation/mask, joined by commas.",
}
TYPED_PARAMETERS = {
    "confidence_threshold": "Pixels less probable than this, from 0 to 1, become 255.",
    "camera_height": "Metres above the ground; it corrects estimated depth.",
    "camera_pitch": "Radians; positive looks down.",
    "camera_roll": "Radians; positive lowers the right side.",
    "rectified": "Whether the image is rectified: true, false or auto.",
    "autostart": "false leaves the lifecycle transitions to a manager.",
    "use_sim_time": "true when a bag publishes /clock.",
}
OTHER_ARGUMENTS = {
    "namespace": ("", "Namespace of the node and its topics; one for each camera."),
    "params_file": (str(CONFIG / "segmentation.yaml"), "Parameters; launch arguments win."),
    "rviz": ("false", "true opens RViz on the outputs."),
    "fixed_frame": ("camera_link", "RViz's fixed frame."),
}


def remappings(preset: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    named = {role: given[key] for role in TOPICS if (key := role.replace("/", "_")) in given}
    beside = {
        info: re.sub(r"[^/]*(/compressed(Depth)?)?$", "camera_info", named[image], count=1)
        for image, info in (("image", "camera_info"), ("depth", "depth/camera_info"))
        if image in named
    }
    return preset | beside | named


def launch_nodes(context: LaunchContext) -> list[Action]:
    given = {name: value for name, value in context.launch_configurations.items() if value}
    preset, namespace = CAMERAS.get(given["camera"], {}), given.get("namespace")
    file = Path(given["params_file"]).expanduser()
    if not file.is_file():  # launch_ros would only warn
        raise FileNotFoundError(f"params_file {file} does not exist")
    arguments = {
        name: ParameterValue(value, value_type=str)
        if name in TEXT_PARAMETERS
        else yaml.safe_load(value)
        for name, value in given.items()
        if name in TEXT_PARAMETERS | TYPED_PARAMETERS
    }
    actions: list[Action] = []
    # Camera drivers that are launched after this file inherit the profile, and they need it most.
    if not any(name in os.environ for name in PROFILE_VARIABLES):
        profile = str(CONFIG / "fastdds_large_images.xml")
        actions.append(SetEnvironmentVariable(PROFILE_VARIABLE, profile))
    actions.append(
        Node(
            package="depthseg_ros",
            executable="segmentation_node",
            namespace=namespace,
            parameters=list(filter(None, [preset.get("parameters"), file, arguments])),
            remappings=list(remappings(preset.get("topics", {}), given).items()),
            output="screen",
        )
    )
    if yaml.safe_load(given["rviz"]):
        layout = ["-d", str(CONFIG / "segmentation.rviz"), "-f", given["fixed_frame"]]
        actions.append(
            Node(package="rviz2", executable="rviz2", namespace=namespace, arguments=layout)
        )
    return actions


def generate_launch_description() -> LaunchDescription:
    optional = TOPICS | TEXT_PARAMETERS | TYPED_PARAMETERS
    described = {name.replace("/", "_"): ("", text) for name, text in optional.items()}
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "camera",
                default_value="none",
                choices=["none", *CAMERAS],
                description="Use this driver's default topics.",
            ),
            *(
                DeclareLaunchArgument(name, default_value=default, description=text)
                for name, (default, text) in (described | OTHER_ARGUMENTS).items()
            ),
            OpaqueFunction(function=launch_nodes),
        ]
    )
