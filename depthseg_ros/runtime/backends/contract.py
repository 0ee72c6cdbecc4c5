"""What every back end provides."""

from typing import Protocol

from depthseg_ros.sensors.arrays import Array


class Backend(Protocol):
    """Two stages of fixed size. Features stay inside between them; results are the caller's own."""

    def encode(self, image: Array) -> Array:
        """uint8 (H, W, 3) at the input size to depth on the grid, for the training camera."""

    def segment(self, depth: Array, measured: Array, camera: Array) -> tuple[Array, Array]:
        """Labels and confidence for the last image encoded. All three inputs are float32."""

    def close(self) -> None:
        """Release the device."""
