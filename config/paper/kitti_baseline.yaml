# Plain convolutions on KITTI, and no depth.
extends: kitti_3dn.yaml
name: kitti_baseline
architecture: {locality: none, scale: none}
