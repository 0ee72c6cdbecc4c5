# What `camera:=NAME` sets: each driver's default topics, and parameters that suit it.
realsense:  # depth is not aligned by default, so the node registers it
  topics:
    image: /camera/camera/color/image_raw
    camera_info: /camera/camera/color/camera_info
    depth: /camera/camera/depth/image_rect_raw
    depth/camera_info: /camera/camera/depth/camera_info
kinect:  # Azure Kinect
  topics:
    image: /rgb/image_raw
    camera_info: /rgb/camera_info
    depth: /depth_to_rgb/image_raw
    depth/camera_info: /depth_to_rgb/camera_info
zed:  # wrapper 5.1 or later
  topics:
    image: /zed/zed_node/rgb/color/rect/image
    camera_info: /zed/zed_node/rgb/color/rect/camera_info
    depth: /zed/zed_node/depth/depth_registered
    depth/camera_info: /zed/zed_node/depth/camera_info
orbbec:
  topics:
    image: /camera/color/image_raw
    camera_info: /camera/color/camera_info
    depth: /camera/depth/image_raw
    depth/camera_info: /camera/depth/camera_info
kitti:  # kitti2bag and `depthseg kitti-to-bag`
  topics:
    image: /kitti/camera_color_left/image_raw
    camera_info: /kitti/camera_color_left/camera_info
    points: /kitti/velo/pointcloud
  parameters:
    model: outdoor
    rectified: true
