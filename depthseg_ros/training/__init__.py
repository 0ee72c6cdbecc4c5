"""Offline: datasets to trained weights to bundles. Needs PyTorch."""
