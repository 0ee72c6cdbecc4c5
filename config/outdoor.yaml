# The shipped `outdoor` model: KITTI and other streets, taught by the bundle of outdoor_teacher.yaml.
extends: outdoor_filled.yaml
name: outdoor
start_from: bundles/outdoor_filled
teacher: bundles/outdoor_teacher
architecture:
  input_size: [700, 266]
  adapted_blocks: 9
  brightens: true
  sigma: 2.5
augmentation:
  zoom: [0.7, 1.9]
  poor_share: 0.2
  shapes: [0.56, 2.4]
  reshaped_share: 0.5
  squash: 1.9
schedule:
  epochs: 10
  learning_rate: 4.0e-4
  teacher_share: 0.7
extra_data:
  - folder: data/IDD-Lite
    per_epoch: 60
    terms: IDD Lite (Varma et al. 2019) is published for research use. Treat weights trained on it likewise.
    classes:
      drivable: [road, terrain]
      non-drivable: [sidewalk, terrain]
      living: [person, rider]
      vehicle: [car, truck, bus, motorcycle, bicycle]
      roadside: [wall, fence, pole, traffic light, traffic sign, sidewalk, building]
      far: [building, vegetation]
      sky: [sky]
    augmentation: &other_cameras
      zoom: [1.0, 1.3]
      shapes: [1.6, 2.6]
      reshaped_share: 0.9
      poor_share: 0.15
  - folder: data/LabelMeFacade
    per_epoch: 50
    terms: LabelMeFacade (Fröhlich et al. 2010) is for non-commercial research only.
    classes:  # its polygons are drawn over whatever thin thing stands in front
      building: [building, wall, fence, pole, traffic light, traffic sign, person]
      door: [building]
      window: [building]
      car: [car, truck, bus]
      pavement: [sidewalk, pole, person]
      road: [road]
      sky: [sky]
      vegetation: [vegetation, terrain]
    augmentation: *other_cameras
