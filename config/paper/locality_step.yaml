# Taps further than sigma in depth count nothing, and the rest in full.
extends: locality_gaussian.yaml
name: locality_step
architecture: {locality: step}
