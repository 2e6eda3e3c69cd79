# Merge this into your Nav2 parameter file: docs/nav2.md explains each part. Checked against Nav2's source for
# Humble, Jazzy, Kilted and Lyrical, but not run with Nav2.
# In a namespace, put it in front of every topic. ROS cannot read YAML anchors, so the layers are written twice.

local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [obstacle_layer, bump_layer, inflation_layer]
      filters: [door_filter, terrain_filter]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /obstacles/scan
          data_type: LaserScan
          marking: true
          clearing: true
          max_obstacle_height: 2.0
          expected_update_rate: 0.5  # seconds of silence after which the controller stops
      bump_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: bumps eraser
        bumps:
          topic: /obstacles/bumps
          data_type: PointCloud2
          marking: true
          clearing: false
          max_obstacle_height: 2.0
          obstacle_max_range: 2.5  # further away, odometry's drift would smear the marks
          expected_update_rate: 3.0
        eraser:  # removes the marks of bumps that have expired, and is silent otherwise
          topic: /obstacles/bumps_cleared
          data_type: PointCloud2
          marking: false
          clearing: true
          max_obstacle_height: 2.0
          raytrace_max_range: 100.0
          observation_persistence: 2.0
      door_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /doors/filter_info
      terrain_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /terrain/filter_info

global_costmap:
  global_costmap:
    ros__parameters:
      plugins: [static_layer, obstacle_layer, bump_layer, inflation_layer]
      filters: [door_filter, terrain_filter]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /obstacles/scan
          data_type: LaserScan
          marking: true
          clearing: true
          max_obstacle_height: 2.0
          expected_update_rate: 0.5
      bump_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: bumps eraser
        bumps:
          topic: /obstacles/bumps
          data_type: PointCloud2
          marking: true
          clearing: false
          max_obstacle_height: 2.0
          obstacle_max_range: 2.5
          expected_update_rate: 3.0
        eraser:
          topic: /obstacles/bumps_cleared
          data_type: PointCloud2
          marking: false
          clearing: true
          max_obstacle_height: 2.0
          raytrace_max_range: 100.0
          observation_persistence: 2.0
      door_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /doors/filter_info
      terrain_filter:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /terrain/filter_info
