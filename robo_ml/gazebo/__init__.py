"""The Gazebo building, the scripted tour through it, and the tour's scores."""
