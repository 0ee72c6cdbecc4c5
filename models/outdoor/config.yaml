name: outdoor
architecture:
  input_size:
  - 1036
  - 308
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
  sigma: 2.0
  d0: 15.0
  depth_range:
  - 1.0
  - 80.0
  encoder:
    repository: timm/vit_small_patch14_dinov2.lvd142m
    revision: 4610ca143709d58a633b6397a74412c2c3842454
    sha256: 04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081
  blocks:
  - 5
  - 9
  - 12
  adapted_blocks: 6
  convolution: neighborhood
  camera_aware: true
augmentation:
  views: null
  zoom:
  - 0.9
  - 1.9
  stretch: 1.1
  roll_degrees: 10.0
  pitch_degrees: 4.0
  colour: 0.25
  paste_classes:
  - person
  - rider
  - truck
  - bus
  - train
  - motorcycle
  - bicycle
schedule:
  epochs: 8
  batch_size: 2
  learning_rate: 0.00025
  weight_decay: 0.1
  feature_dropout: 0.05
  class_balance: 0.3
  depth_loss: 5.0
  gradient_loss: 1.0
  gradient_steps:
  - 1
  - 4
  - 12
  tilt_loss: 6.0
  freeze_norms: true
  depth_in_metres: false
  iou_loss: 1.0
  sensor_share: 0.5
  sensor_faults: true
  train_adapters: true
  adapter_pace: 0.8
  adapter_decay: 0.8
start_from: bundles/outdoor_adapted
fill_depth: true
classes: all
frames: null
holdout: 0.0
temperature: null
seed: 1
