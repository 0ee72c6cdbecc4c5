# Plain convolutions, with depth only as shape cues.
extends: decoder_3dn.yaml
name: decoder_cues
architecture: {convolution: plain_with_cues}
