name: indoor_large
architecture:
  input_size:
  - 504
  - 378
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
  sigma: 0.25
  d0: 2.5
  depth_range:
  - 0.2
  - 20.0
  brightens: true
  encoder:
    repository: timm/vit_base_patch14_dinov2.lvd142m
    revision: 4685c99dabffe5affac90bd99dbffd25801ae58d
    sha256: 55cbb5d887b336d430e649c277b85a1429e724871f9d02ac16203235886d8c7b
  blocks:
  - 5
  - 9
  - 12
  adapted_blocks: 0
  convolution: neighborhood
  camera_aware: true
  estimator: true
augmentation:
  views: 5
  zoom:
  - 0.7
  - 1.65
  stretch: 1.1
  roll_degrees: 11.0
  pitch_degrees: 5.0
  colour: 0.25
  paste_classes: []
  poor_share: 0.2
  shapes:
  - 0.56
  - 2.0
  reshaped_share: 0.35
  squash: 1.65
  lowest_camera: 0.2
schedule:
  epochs: 10
  batch_size: 8
  learning_rate: 0.001
  weight_decay: 0.1
  feature_dropout: 0.3
  class_balance: 0.2
  depth_loss: 3.0
  gradient_loss: 1.0
  gradient_steps:
  - 1
  - 4
  - 12
  tilt_loss: 2.0
  freeze_norms: true
  depth_in_metres: false
  iou_loss: 1.0
  teacher_loss: 1.0
  teacher_share: 1.0
  sensor_share: 0.5
  sensor_faults: true
  train_adapters: true
  adapter_pace: 0.4
  adapter_decay: 1.0
start_from: bundles/indoor_large_start
fill_depth: false
teacher: null
extra_data: []
classes: all
frames: null
holdout: 0.0
temperature: 1.104
seed: 1
