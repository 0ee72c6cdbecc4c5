# DFN on ResNet-101 from ImageNet weights, with 3DN-Conv.
extends: 3dn.yaml
name: dfn_3dn
architecture:
  segmenter: dfn
  backbone: {name: resnet101, imagenet: true}
schedule: {epochs: 100, learning_rate: 3.0e-4}
