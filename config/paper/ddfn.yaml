# D-DFN alone, on ResNet-101 from ImageNet weights.
extends: 3dn.yaml
name: ddfn
architecture: {segmenter: null, estimator: true}
schedule: {epochs: 100, learning_rate: 3.0e-4}
