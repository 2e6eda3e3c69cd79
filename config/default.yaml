# The settings that most robots change, at their defaults. Copy this file and pass it as params_file:=FILE.
# docs/settings.md lists them all. The /** key makes the file apply to all three nodes, in any namespace.
/**:
  ros__parameters:
    scan_topic: scan
    odom_topic: odom

    # Set those that your robot lacks to "", or the diagnostics will report them as silent.
    imu_topic: imu
    contact_topic: contact
    joint_topic: joint_states
    tactile_topic: tactile
    wrench_topic: wrench

    base_frame: base_link
    odom_frame: odom
    map_frame: map

    observe_only: false  # true computes everything and alters no scan

    # Give one of these, as for Nav2. Until then the robot's own body is not learned.
    # robot_radius: 0.2
    # footprint: "[[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"
