# The settings that most robots change, at their defaults. Copy this file and pass it as params_file:=FILE.
# docs/settings.md lists them all. The /** key makes the file apply to all three nodes, in any namespace.
/**:
  ros__parameters:
    scan_topic: scan
    odom_topic: odom
    imu_topic: imu  # "" switches an input off
    contact_topic: contact

    base_frame: base_link
    odom_frame: odom
    map_frame: map

    observe_only: false  # true computes everything and alters no scan

    # Give one of these, as for Nav2. Until then the robot's own body is not learned.
    # robot_radius: 0.2
    # footprint: "[[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"
