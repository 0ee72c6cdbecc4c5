# The teacher of `outdoor`: decoders on the frozen DINOv2-base.
extends: indoor_large_start.yaml
name: outdoor_teacher
start_from: bundles/outdoor_filled
architecture:
  input_size: [672, 280]
  sigma: 3.0
  d0: 15.0
  depth_range: [1, 80]
augmentation:
  views: 7
  zoom: [0.7, 1.9]
  roll_degrees: 3
  pitch_degrees: 2
  paste_classes: [person, rider, truck, bus, train, motorcycle, bicycle]
  poor_share: 0
  shapes: [1.2, 2.4]
  reshaped_share: 0.6
  squash: 1
  lowest_camera: null
schedule:
  epochs: 49
  batch_size: 4
  class_balance: 0.3
holdout: 0
temperature: 1.0
