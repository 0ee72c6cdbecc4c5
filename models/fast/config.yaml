name: fast
architecture:
  input_size:
  - 252
  - 196
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
  sigma: 0.4
  d0: 2.5
  depth_range:
  - 0.2
  - 20.0
  brightens: true
  encoder:
    repository: timm/vit_small_patch14_dinov2.lvd142m
    revision: 4610ca143709d58a633b6397a74412c2c3842454
    sha256: 04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081
  blocks:
  - 5
  - 9
  - 12
  adapted_blocks: 9
  convolution: neighborhood
  camera_aware: true
  estimator: true
augmentation:
  views: null
  zoom:
  - 0.75
  - 1.65
  stretch: 1.1
  roll_degrees: 11.0
  pitch_degrees: 5.0
  colour: 0.25
  paste_classes: []
  near_classes: []
  poor_share: 0.3
  shapes:
  - 0.56
  - 2.0
  reshaped_share: 0.25
  squash: 1.75
  lowest_camera: 0.2
schedule:
  epochs: 8
  batch_size: 4
  learning_rate: 0.00035
  weight_decay: 0.1
  feature_dropout: 0.1
  class_balance: 0.2
  depth_loss: 4.0
  gradient_loss: 1.0
  gradient_steps:
  - 1
  - 4
  - 12
  tilt_loss: 3.0
  freeze_norms: true
  depth_in_metres: false
  iou_loss: 1.0
  teacher_loss: 2.0
  teacher_share: 0.4
  sensor_share: 0.5
  sensor_faults: true
  train_adapters: true
  adapter_pace: 0.9
  adapter_decay: 0.8
start_from: indoor
fill_depth: false
teacher: indoor
extra_data: []
classes: all
frames: null
holdout: 0.0
temperature: null
seed: 1
