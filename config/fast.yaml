# The shipped `fast` model: `indoor` on a smaller input, for machines without a GPU.
extends: indoor.yaml
name: fast
start_from: indoor
architecture:
  input_size: [252, 196]
  sigma: 0.4
augmentation:
  poor_share: 0.3
schedule:
  epochs: 7
  teacher_share: 0.3
extra_data: []
