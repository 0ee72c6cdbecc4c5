# The first of the five runs that make `outdoor`: the decoders, on the frozen encoder.
name: outdoor_start
architecture:
  input_size: [1036, 308]
  adapted_blocks: 3
  sigma: 2.0
  d0: 15.0
  depth_range: [1, 80]
augmentation:
  views: 14
  zoom: [0.9, 1.9]
  roll_degrees: 3
  paste_classes: [person, rider, truck, bus, train, motorcycle, bicycle]
schedule:
  epochs: 42
  batch_size: 3
  class_balance: 0.3
