# 3DN-Conv without the edge branch.
extends: 3dn.yaml
name: scale_bilinear
architecture: {edge_branch: false}
