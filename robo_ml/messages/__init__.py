"""ROS messages to samples and results to ROS messages, for rclpy and rosbags objects alike."""
