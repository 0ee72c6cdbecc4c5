# D-DFN without the gradient loss.
extends: decoder_3dn.yaml
name: decoder_no_gradient
schedule: {gradient_loss: 0}
