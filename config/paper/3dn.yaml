# DeepLabV3 on ResNet-50 with 3DN-Conv and the edge branch, from scratch, on NYUDv2.
name: 3dn
architecture:
  segmenter: deeplabv3
  backbone: {name: resnet50}
  estimator_backbone: {name: resnet101, imagenet: true}  # for those that extend this with a D-DFN
  input_size: [640, 480]
  sigma: 0.03
  d0: 2.5
  depth_range: [0.2, 20]
augmentation:
  views: null
schedule:
  epochs: 300
  learning_rate: 1.0e-3
  class_balance: 0
  iou_loss: 0
  depth_loss: 1
  depth_in_metres: true
  sensor_share: 1
  sensor_faults: false
