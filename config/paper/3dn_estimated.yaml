# 3DN-Conv on the depth that D-DFN estimates. Both networks train in this run.
extends: 3dn.yaml
name: 3dn_estimated
architecture: {estimator: true}
schedule: {sensor_share: 0}
