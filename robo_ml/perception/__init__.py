"""The three pipelines and what they share. Free of ROS: time comes only from samples."""
