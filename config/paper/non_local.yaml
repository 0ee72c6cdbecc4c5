# Non-local attention whose weights come from depth.
extends: baseline.yaml
name: non_local
architecture: {fusion: non_local}
