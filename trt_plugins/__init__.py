"""The fused 3DN-Conv kernel, and the ways to launch it: from TensorRT and from PyTorch."""
