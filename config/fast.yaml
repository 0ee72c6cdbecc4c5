# The shipped `fast` model: `indoor` on a smaller input, for machines without a GPU.
extends: indoor.yaml
name: fast
start_from: indoor
teacher: indoor
architecture:
  input_size: [252, 196]
  sigma: 0.4
augmentation:
  poor_share: 0.3
schedule:
  epochs: 8
  learning_rate: 3.5e-4
  depth_loss: 4
  tilt_loss: 3
  teacher_share: 0.4
extra_data: []
seed: 1
