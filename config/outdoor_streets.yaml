# The fourth of the five runs that make `outdoor`: a smaller input, other streets, other shapes and
# near objects. tools/name_vehicles.py makes the two folders.
extends: outdoor_filled.yaml
name: outdoor_streets
start_from: bundles/outdoor_filled
teacher: bundles/outdoor_filled
architecture:
  input_size: [784, 280]
  brightens: true
  sigma: 2.5
augmentation:
  zoom: [0.75, 1.9]
  near_classes: [car, truck, bus, person]
  poor_share: 0.15
  shapes: [0.56, 2.4]
  reshaped_share: 0.4
  squash: 1.9
schedule:
  epochs: 16
  batch_size: 4
  learning_rate: 5.0e-4
  adapter_pace: 1
  adapter_decay: 0.85
  class_balance: 0.25
  teacher_loss: 0.5
  teacher_share: 0.1
extra_data:
  - folder: data/IDD-Lite
    per_epoch: 75
    teacher_share: 0.35
    terms: >-
      IDD Lite (Varma et al. 2019) is published for research use. Treat weights trained on it likewise.
      The kinds of its vehicles and people were model-labelled, by DETR (Carion et al. 2020).
    classes:
      drivable: [road, terrain]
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
    per_epoch: 55
    teacher_share: 0.2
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
temperature: 1.0
