# The shipped `indoor` model: the bundle of indoor_adapted.yaml, taught by `indoor_large`.
extends: indoor_adapted.yaml
name: indoor
start_from: bundles/indoor_adapted
teacher: indoor_large
architecture:
  input_size: [406, 308]
  brightens: true
augmentation:
  zoom: [0.75, 1.65]
  poor_share: 0.45
  shapes: [0.56, 2.0]
  reshaped_share: 0.25
  squash: 1.75
  lowest_camera: 0.2
schedule:
  epochs: 4
  learning_rate: 3.0e-4
  teacher_loss: 2
  teacher_share: 0.4
extra_data:
  - folder: data/aims-slam
    per_epoch: 25
    terms: The images of aims-slam (CMU AI Maker Space) are under the MIT licence.
temperature: null
