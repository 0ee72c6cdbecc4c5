name: outdoor
architecture:
  input_size:
  - 784
  - 280
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
  sigma: 2.5
  d0: 15.0
  depth_range:
  - 1.0
  - 80.0
  brightens: true
  encoder:
    repository: timm/vit_small_patch14_dinov2.lvd142m
    revision: 4610ca143709d58a633b6397a74412c2c3842454
    sha256: 04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081
  blocks:
  - 5
  - 9
  - 12
  adapted_blocks: 6
  convolution: neighborhood
  camera_aware: true
  estimator: true
augmentation:
  views: null
  zoom:
  - 0.75
  - 1.9
  stretch: 1.1
  roll_degrees: 10.0
  pitch_degrees: 4.0
  colour: 0.25
  paste_classes:
  - person
  - rider
  - truck
  - bus
  - train
  - motorcycle
  - bicycle
  near_classes:
  - car
  - truck
  - bus
  - person
  poor_share: 0.15
  shapes:
  - 0.56
  - 2.4
  reshaped_share: 0.4
  squash: 1.9
  lowest_camera: null
schedule:
  epochs: 15
  batch_size: 4
  learning_rate: 0.0004
  weight_decay: 0.1
  feature_dropout: 0.05
  class_balance: 0.3
  depth_loss: 5.0
  gradient_loss: 1.0
  gradient_steps:
  - 1
  - 4
  - 12
  tilt_loss: 6.0
  freeze_norms: true
  depth_in_metres: false
  iou_loss: 1.0
  teacher_loss: 1.0
  teacher_share: 0.05
  sensor_share: 0.5
  sensor_faults: true
  train_adapters: true
  adapter_pace: 1.0
  adapter_decay: 0.85
start_from: bundles/outdoor_streets
fill_depth: true
teacher: bundles/outdoor_filled
extra_data:
- folder: data/IDD-Lite
  per_epoch: 30
  terms: IDD Lite (Varma et al. 2019) is published for research use. Treat weights
    trained on it likewise. The kinds of its vehicles and people were model-labelled,
    by DETR (Carion et al. 2020).
  classes:
    drivable:
    - road
    - sidewalk
    - terrain
    non-drivable:
    - sidewalk
    - terrain
    living:
    - person
    - rider
    vehicle:
    - car
    - truck
    - bus
    - motorcycle
    - bicycle
    roadside:
    - wall
    - fence
    - pole
    - traffic light
    - traffic sign
    - sidewalk
    - building
    far:
    - building
    - vegetation
    sky:
    - sky
    detected car:
    - car
    detected truck:
    - truck
    detected bus:
    - bus
    detected motorcycle:
    - motorcycle
    detected bicycle:
    - bicycle
    detected person:
    - person
    detected rider:
    - rider
  augmentation:
    views: 8
    zoom:
    - 0.9
    - 1.25
    stretch: 1.15
    roll_degrees: 6.0
    pitch_degrees: 0.0
    colour: 0.25
    paste_classes: []
    near_classes: []
    poor_share: 0.15
    shapes:
    - 1.5
    - 2.4
    reshaped_share: 0.85
    squash: 1.0
    lowest_camera: null
  teacher_share: 1.0
- folder: data/CamVid
  per_epoch: 30
  terms: The terms of CamVid (Brostow et al. 2009) apply to these weights too. The
    kinds of its vehicles were model-labelled, by DETR.
  classes:
    sky:
    - sky
    building:
    - building
    - wall
    pole:
    - pole
    road:
    - road
    sidewalk:
    - sidewalk
    tree:
    - vegetation
    - terrain
    sign:
    - traffic sign
    - traffic light
    fence:
    - fence
    car:
    - car
    - truck
    - bus
    pedestrian:
    - person
    bicyclist:
    - rider
    - bicycle
    - motorcycle
    detected car:
    - car
    detected truck:
    - car
    - truck
    detected bus:
    - bus
  augmentation:
    views: 8
    zoom:
    - 0.9
    - 1.25
    stretch: 1.15
    roll_degrees: 6.0
    pitch_degrees: 0.0
    colour: 0.25
    paste_classes: []
    near_classes: []
    poor_share: 0.15
    shapes:
    - 1.5
    - 2.4
    reshaped_share: 0.85
    squash: 1.0
    lowest_camera: null
  teacher_share: 0.5
classes: all
frames: null
holdout: 0.0
temperature: 1.0
seed: 2
