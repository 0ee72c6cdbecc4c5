# The shipped `indoor` model: the bundle of indoor_taught.yaml, taught for longer.
extends: indoor_taught.yaml
name: indoor
start_from: bundles/indoor_taught
schedule:
  epochs: 10
  learning_rate: 3.5e-4
  depth_loss: 4
  tilt_loss: 3
seed: 1
