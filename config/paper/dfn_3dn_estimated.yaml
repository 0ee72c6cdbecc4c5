# DFN with 3DN-Conv, on the depth that D-DFN estimates.
extends: dfn_3dn.yaml
name: dfn_3dn_estimated
architecture: {estimator: true}
schedule: {sensor_share: 0}
