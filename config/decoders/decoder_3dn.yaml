# The shipped decoders on the frozen encoder, small enough to repeat with several seeds.
name: decoder_3dn
holdout: 0.2
architecture:
  input_size: [336, 252]
  sigma: 0.33
  d0: 2.5
  depth_range: [0.2, 20]
augmentation: {views: 2}
schedule: {epochs: 8, class_balance: 0.2}
