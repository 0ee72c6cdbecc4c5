# Plain convolutions, and no depth at all.
extends: decoder_3dn.yaml
name: decoder_plain
architecture: {convolution: plain}
