# Gaussian locality alone: the window keeps its size.
extends: scale_bilinear.yaml
name: locality_gaussian
architecture: {scale: none}
