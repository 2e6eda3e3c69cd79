"""Lifecycle nodes that convert, call and publish. The only place that imports rclpy."""
