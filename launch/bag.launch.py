"""Run the nodes on `ros2 bag play`. The arguments of robot.launch.py work here too."""

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

from launch import LaunchDescription

CLOCK_RATE = "50"  # Hz
HEAD_START = "4"  # seconds for the nodes to start and be discovered


def generate_launch_description():
    robot = PythonLaunchDescriptionSource(str(get_package_share_path("robo_ml") / "launch" / "robot.launch.py"))
    play = ["ros2", "bag", "play", LaunchConfiguration("bag"), "--rate", LaunchConfiguration("rate")]
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag to play."),
            DeclareLaunchArgument("rate", default_value="1.0", description="Speed of playing; 1 is real time."),
            IncludeLaunchDescription(robot, launch_arguments={"use_sim_time": "true", "nav2": "false"}.items()),
            ExecuteProcess(
                cmd=[*play, "--clock", CLOCK_RATE, "--delay", HEAD_START],
                output="screen",
                on_exit=Shutdown(reason="the bag has ended"),
            ),
        ]
    )
