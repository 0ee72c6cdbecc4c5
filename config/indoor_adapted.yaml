# The second of the three runs that make `indoor`: adapters, on the bundle of indoor_start.yaml.
name: indoor_adapted
start_from: bundles/indoor_start
architecture:
  input_size: [448, 336]
  adapted_blocks: 9
  camera_aware: true
  sigma: 0.25
  d0: 2.5
  depth_range: [0.2, 20]
augmentation:
  views: null
  zoom: [0.85, 1.65]
  stretch: 1.1
  roll_degrees: 7
  pitch_degrees: 5
schedule:
  epochs: 14
  batch_size: 5
  learning_rate: 6.0e-4
  adapter_pace: 0.6
  adapter_decay: 0.8
  feature_dropout: 0.1
  class_balance: 0.2
  depth_loss: 3
