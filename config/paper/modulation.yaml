# Features scaled by a linear function of disparity.
extends: baseline.yaml
name: modulation
architecture: {fusion: modulation}
