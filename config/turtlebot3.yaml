# TurtleBot 3 Burger. Names are from turtlebot3_node, and the radius from turtlebot3_navigation2.
/**:
  ros__parameters:
    robot_radius: 0.1  # 0.15 for a Waffle
    global_tf: true  # its bringup keeps /tf global in a namespace

    # The optional bumpers, in turtlebot3_msgs/SensorState: 1 is the front, 2 the back and 3 both.
    contact_topic: sensor_state
    contact_field: bumper
    contact_side_field: bumper
    contact_bearings: [0.0, 0.0, 180.0, 0.0]

    # Senses that it lacks
    tactile_topic: ""
    joint_topic: ""
    wrench_topic: ""
