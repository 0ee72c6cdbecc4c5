# The second run towards the indoor models: adapters, on the bundle of indoor_start.yaml.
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
  roll_degrees: 11
  pitch_degrees: 5
schedule:
  epochs: 16
  batch_size: 4
  learning_rate: 4.0e-4
  adapter_pace: 0.9
  adapter_decay: 0.8
  feature_dropout: 0.1
  class_balance: 0.2
  depth_loss: 3
  freeze_norms: true
  gradient_steps: [1, 4, 12]
  tilt_loss: 2
temperature: 1.35
