# Nav2's local costmap with kiwicampus/semantic_segmentation_layer, fed by the `indoor` model.
# Merge it into your Nav2 parameters. The cloud needs a depth sensor and camera_info.
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [semantic_layer, inflation_layer]
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
      semantic_layer:
        plugin: semantic_segmentation_layer::SemanticSegmentationLayer
        observation_sources: camera
        camera:
          segmentation_topic: /segmentation/labels
          confidence_topic: /segmentation/confidence
          pointcloud_topic: /segmentation/points
          labels_topic: /segmentation/label_info
          max_obstacle_distance: 4.0
          class_types: [free, avoid, keep_clear]
          free: {classes: [floor], base_cost: 0, max_cost: 0}
          avoid: {classes: [floor mat, clothes, paper], base_cost: 120, max_cost: 200}
          keep_clear: {classes: [person], base_cost: 254, max_cost: 254, dominant_priority: true}
