# A starting point for `params_file:=`. docs/node.md lists every parameter.
/**:
  ros__parameters:
    backend: auto
    confidence_threshold: 0.0
    mask_classes: ""
    estimated_points: false
    sync_tolerance: 0.06
