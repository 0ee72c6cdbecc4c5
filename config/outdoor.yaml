# The shipped `outdoor` model: outdoor_streets.yaml's bundle, with more weight on KITTI.
# The teacher decides which of IDD's drivable ground is sidewalk, or too much becomes road.
extends: outdoor_streets.yaml
name: outdoor
start_from: bundles/outdoor_streets
schedule:
  epochs: 15
  learning_rate: 4.0e-4
  class_balance: 0.3
  teacher_loss: 1
  teacher_share: 0.05
extra_data:
  - folder: data/IDD-Lite
    per_epoch: 30
    teacher_share: 1
    terms: >-
      IDD Lite (Varma et al. 2019) is published for research use. Treat weights trained on it likewise.
      The kinds of its vehicles and people were model-labelled, by DETR (Carion et al. 2020).
    classes:
      drivable: [road, sidewalk, terrain]
      non-drivable: [sidewalk, terrain]
      living: [person, rider]
      vehicle: [car, truck, bus, motorcycle, bicycle]
      roadside: [wall, fence, pole, traffic light, traffic sign, sidewalk, building]
      far: [building, vegetation]
      sky: [sky]
      detected car: [car]
      detected truck: [truck]
      detected bus: [bus]
      detected motorcycle: [motorcycle]
      detected bicycle: [bicycle]
      detected person: [person]
      detected rider: [rider]
    augmentation: &other_cameras
      zoom: [0.9, 1.25]
      shapes: [1.5, 2.4]
      reshaped_share: 0.85
      poor_share: 0.15
  - folder: data/CamVid
    per_epoch: 30
    teacher_share: 0.5
    terms: >-
      The terms of CamVid (Brostow et al. 2009) apply to these weights too.
      The kinds of its vehicles were model-labelled, by DETR.
    classes:
      sky: [sky]
      building: [building, wall]
      pole: [pole]
      road: [road]
      sidewalk: [sidewalk]
      tree: [vegetation, terrain]
      sign: [traffic sign, traffic light]
      fence: [fence]
      car: [car, truck, bus]
      pedestrian: [person]
      bicyclist: [rider, bicycle, motorcycle]
      detected car: [car]
      detected truck: [car, truck]  # the detector counts vans as trucks
      detected bus: [bus]
    augmentation: *other_cameras
seed: 2
