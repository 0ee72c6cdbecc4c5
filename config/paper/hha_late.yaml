# A second network on HHA; the logits are added.
extends: baseline.yaml
name: hha_late
architecture: {fusion: hha_late}
