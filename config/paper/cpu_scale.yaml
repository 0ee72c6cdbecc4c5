# Changes that shrink the NYUDv2 configurations to minutes on a CPU: --set paper/cpu_scale.yaml
frames: 400
architecture:
  backbone: {name: resnet18}
  estimator_backbone: {name: resnet18, imagenet: true}
  head_channels: 64
  input_size: [128, 96]
  sigma: 0.12
augmentation: {views: 6}
schedule: {epochs: 6, learning_rate: 2.0e-3}
