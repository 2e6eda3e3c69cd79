# Clearpath Husky A200, or a base like it. Names are from clearpath_common and clearpath_nav2_demos.
# Launch with namespace:= set to the robot's, such as a200_0000.
/**:
  ros__parameters:
    scan_topic: sensors/lidar2d_0/scan
    imu_topic: sensors/imu_0/data
    odom_topic: platform/odom/filtered
    contact_topic: ""  # its bumpers have no switch

    # The chassis and wheels, without Nav2's margin: only what is inside may be learned as the robot's body.
    footprint: "[[0.495, 0.335], [0.495, -0.335], [-0.495, -0.335], [-0.495, 0.335]]"

    # Senses that it lacks
    tactile_topic: ""
    joint_topic: ""
    wrench_topic: ""
