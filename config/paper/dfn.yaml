# DFN with plain convolutions, and no depth.
extends: dfn_3dn.yaml
name: dfn
architecture: {locality: none, scale: none}
