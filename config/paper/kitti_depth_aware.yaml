# Depth-aware convolution on KITTI.
extends: kitti_3dn.yaml
name: kitti_depth_aware
architecture:
  locality: exponential
  scale: none
  edge_branch: false
  sigma_grows: false
  sigma: 0.8
