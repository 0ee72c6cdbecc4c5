# The shipped `indoor_large` model: the bundle of indoor_large_start.yaml, on every training frame.
extends: indoor_large_start.yaml
name: indoor_large
start_from: bundles/indoor_large_start
schedule:
  epochs: 10
  learning_rate: 1.0e-3
  freeze_norms: true
holdout: 0
temperature: 1.104  # as fitted in the first run, since this one holds no frames out
seed: 1
