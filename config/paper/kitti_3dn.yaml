# 3DN-Conv on KITTI, in 11 classes.
extends: 3dn.yaml
name: kitti_3dn
classes: kitti11
architecture: {input_size: [1240, 376], sigma: 0.2, d0: 15, depth_range: [1, 80]}
augmentation: {roll_degrees: 3}
