# HHA as three more input channels.
extends: baseline.yaml
name: hha_early
architecture: {fusion: hha_early}
