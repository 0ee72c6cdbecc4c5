# The window's radius is rounded to a whole dilation rate.
extends: scale_bilinear.yaml
name: scale_discrete
architecture: {scale: discrete}
