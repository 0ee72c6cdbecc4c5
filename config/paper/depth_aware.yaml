# Depth-aware convolution (Wang and Neumann 2018): exp(-8.3 |step|) in every layer.
extends: 3dn.yaml
name: depth_aware
architecture: {locality: exponential, scale: none, edge_branch: false, sigma_grows: false, sigma: 0.12}
