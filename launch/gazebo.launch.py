"""Run the nodes in the Gazebo building. Needs Gazebo Harmonic or Ionic, and ros_gz_bridge."""

from ament_index_python import get_package_share_path
from launch.actions import (
    AppendEnvironmentVariable,
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description():
    share = get_package_share_path("robo_ml")
    models, config = share / "resource" / "gazebo", share / "config" / "gazebo"
    server = ["gz", "sim", "-s", "-r", "--headless-rendering", str(models / "building.sdf")]
    robot = PythonLaunchDescriptionSource(str(share / "launch" / "robot.launch.py"))
    fixed = {"preset": "rover", "use_sim_time": "true", "namespace": "", "nodes": "obstacles,terrain,doors"}
    return LaunchDescription(
        [
            DeclareLaunchArgument("laps", default_value="1", description="Laps of the tour. 0 leaves driving to you."),
            DeclareLaunchArgument("gui", default_value="true", description="Open Gazebo's window."),
            DeclareLaunchArgument(
                "doors_file", default_value=str(config / "doors.yaml"), description="The building's doors."
            ),
            AppendEnvironmentVariable("GZ_SIM_RESOURCE_PATH", str(models)),
            Node(
                package="ros_gz_bridge",
                executable="parameter_bridge",
                parameters=[{"config_file": str(config / "bridge.yaml")}],
                output="screen",
            ),
            IncludeLaunchDescription(robot, launch_arguments=fixed.items()),
            ExecuteProcess(cmd=server, output="screen", on_exit=Shutdown(reason="Gazebo has ended")),
            ExecuteProcess(cmd=["gz", "sim", "-g"], condition=IfCondition(LaunchConfiguration("gui"))),
            Node(
                package="robo_ml",
                executable="gazebo_tour",
                parameters=[{"laps": ParameterValue(LaunchConfiguration("laps"), value_type=int)}],
                output="screen",
                on_exit=Shutdown(reason="the tour has ended"),
            ),
        ]
    )
