"""Print how much of the image each class covers: python3 examples/class_shares.py"""

from contextlib import suppress

import numpy as np
import rclpy
from cv_bridge import CvBridge
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from vision_msgs.msg import LabelInfo


class ClassShares(Node):
    def __init__(self) -> None:
        super().__init__("class_shares")
        self.bridge = CvBridge()
        self.names: dict[int, str] = {}
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(LabelInfo, "segmentation/label_info", self.on_names, latched)
        self.create_subscription(Image, "segmentation/labels", self.on_labels, 1)

    def on_names(self, info: LabelInfo) -> None:
        self.names = {entry.class_id: entry.class_name for entry in info.class_map}

    def on_labels(self, message: Image) -> None:
        labels = self.bridge.imgmsg_to_cv2(message)
        shares = np.bincount(labels.ravel(), minlength=256) / labels.size
        print(
            *(f"{name} {shares[i]:.0%}" for i, name in self.names.items() if shares[i] > 0.01),
            sep=", ",
        )


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ClassShares())
