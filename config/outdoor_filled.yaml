# The third of the five runs that make `outdoor`: depth filled in by outdoor_adapted.yaml's bundle.
extends: outdoor_adapted.yaml
name: outdoor_filled
start_from: bundles/outdoor_adapted
fill_depth: true
schedule:
  epochs: 8
  learning_rate: 2.5e-4
  depth_loss: 5
  tilt_loss: 6
seed: 1
