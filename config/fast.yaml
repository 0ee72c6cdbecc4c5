# The shipped `fast` model: `indoor` on a smaller input, for machines without a GPU.
extends: indoor.yaml
name: fast
start_from: indoor
architecture:
  input_size: [280, 210]
  sigma: 0.4
augmentation:
  views: 4
schedule:
  epochs: 8
  batch_size: 8
  train_adapters: false
