# TurtleBot 4. Names are from irobot_create_msgs and create3_sim, and the radius from turtlebot4_navigation.
/**:
  ros__parameters:
    robot_radius: 0.175

    # irobot_create_msgs/HazardDetectionVector. Type 1 is a bump; cliffs, stalls and backup limits are not contact.
    contact_topic: hazard_detection
    contact_field: detections.type
    contact_values: [1]
    contact_side_field: detections.header.frame_id
    contact_side_names: [bump_front_center, bump_front_left, bump_front_right, bump_left, bump_right]
    contact_bearings: [0.0, 36.0, -36.0, 72.0, -72.0]

    # Senses that it lacks
    tactile_topic: ""
    joint_topic: ""
    wrench_topic: ""
