# Plain convolutions, and no depth.
extends: 3dn.yaml
name: baseline
architecture: {locality: none, scale: none}
