# The shipped `outdoor` model. It goes on from the bundle of outdoor_adapted.yaml.
extends: outdoor_adapted.yaml
name: outdoor
start_from: bundles/outdoor_adapted
fill_depth: true
schedule:
  epochs: 8
  learning_rate: 2.5e-4
  depth_loss: 5
  tilt_loss: 6
seed: 1
