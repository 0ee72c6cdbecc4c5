"""The names by which an ONNX node finds the plugin."""

NAME = "NeighborhoodConv"
VERSION = "1"
NAMESPACE = "depthseg"
