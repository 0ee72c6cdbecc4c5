# The second of the five runs that make `outdoor`: adapters, on the bundle of outdoor_start.yaml.
name: outdoor_adapted
start_from: bundles/outdoor_start
architecture:
  input_size: [1036, 308]
  adapted_blocks: 6
  camera_aware: true
  sigma: 2.0
  d0: 15.0
  depth_range: [1, 80]
augmentation:
  views: null
  zoom: [0.9, 1.9]
  stretch: 1.1
  roll_degrees: 10
  pitch_degrees: 4
  paste_classes: [person, rider, truck, bus, train, motorcycle, bicycle]
schedule:
  epochs: 10
  batch_size: 2
  learning_rate: 3.0e-4
  adapter_pace: 0.8
  adapter_decay: 0.8
  feature_dropout: 0.05
  class_balance: 0.3
  depth_loss: 3
  freeze_norms: true
  gradient_steps: [1, 4, 12]
  tilt_loss: 4
