# The baseline without depth for `outdoor`: plain convolutions on the frozen encoder.
name: outdoor_plain
architecture:
  input_size: [1036, 308]
  convolution: plain
  sigma: 2.0
  d0: 15.0
  depth_range: [1, 80]
augmentation:
  views: 16
  zoom: [0.9, 1.9]
  roll_degrees: 3
  paste_classes: [person, rider, truck, bus, train, motorcycle, bicycle]
schedule:
  epochs: 64
  batch_size: 4
  class_balance: 0.3
