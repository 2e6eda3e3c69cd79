# The robot in the Gazebo building. Its topics have the default names.
/**:
  ros__parameters:
    footprint: "[[0.18, 0.165], [0.18, -0.165], [-0.2, -0.165], [-0.2, 0.165]]"
    map_name: gazebo_building  # there is no map server, so name the place

    # Senses that it lacks
    tactile_topic: ""
    joint_topic: ""
