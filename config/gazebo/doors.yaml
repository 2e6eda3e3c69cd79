# The doors of resource/gazebo/building.sdf, each from jamb to jamb, in metres
frame: map
doors:
  - {name: lab_south, from: [5.0, 0.8], to: [5.0, 1.7]}
  - {name: yard_south, from: [9.0, 0.8], to: [9.0, 1.7]}
  - {name: yard_north, from: [9.0, 3.3], to: [9.0, 4.2]}
  - {name: lab_north, from: [5.0, 3.3], to: [5.0, 4.2]}
  - {name: decoy, from: [13.0, 2.05], to: [13.0, 2.95], prior: 0.3}  # solid wall
