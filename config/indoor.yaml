# The shipped `indoor` model. It goes on from the bundle of indoor_adapted.yaml.
extends: indoor_adapted.yaml
name: indoor
start_from: bundles/indoor_adapted
augmentation:
  roll_degrees: 12
schedule:
  epochs: 6
  batch_size: 4
  learning_rate: 3.0e-4
  adapter_pace: 0.8
  feature_dropout: 0.05
  freeze_norms: true
  gradient_steps: [1, 4, 12]
  tilt_loss: 2
seed: 1
