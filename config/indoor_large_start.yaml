# The first run towards `indoor_large`: decoders on the frozen DINOv2-base, with frames held out.
name: indoor_large_start
start_from: bundles/indoor_adapted
architecture:
  input_size: [504, 378]
  encoder:
    repository: timm/vit_base_patch14_dinov2.lvd142m
    revision: 4685c99dabffe5affac90bd99dbffd25801ae58d
    sha256: 55cbb5d887b336d430e649c277b85a1429e724871f9d02ac16203235886d8c7b
  camera_aware: true
  brightens: true
  sigma: 0.25
  d0: 2.5
  depth_range: [0.2, 20]
augmentation:
  views: 5
  zoom: [0.7, 1.65]
  stretch: 1.1
  roll_degrees: 11
  pitch_degrees: 5
  poor_share: 0.2
  shapes: [0.56, 2.0]
  squash: 1.65
  lowest_camera: 0.2
schedule:
  epochs: 10
  learning_rate: 2.0e-3
  feature_dropout: 0.3
  class_balance: 0.2
  depth_loss: 3
  gradient_steps: [1, 4, 12]
  tilt_loss: 2
holdout: 0.1
