# The first run towards the indoor models: the decoders, on the frozen encoder.
name: indoor_start
architecture:
  input_size: [448, 336]
  sigma: 0.25
  d0: 2.5
  depth_range: [0.2, 20]
augmentation:
  views: 14
schedule:
  epochs: 36
