"""Start robo_ml on a robot. Each node has its own process, and comes back if it dies."""

from pathlib import Path

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

CONFIG = get_package_share_path("robo_ml") / "config"
NODES = {"obstacles": "obstacle_classifier", "terrain": "terrain_clusterer", "doors": "door_belief"}
BAD_INPUT = 2  # a node's exit code
RESPAWN_DELAY = 1.0  # seconds
KEEPOUT = {"type": 0, "base": 0.0, "multiplier": 1.0}
SWITCH = ["true", "false", "True", "False"]
PRESETS = sorted(path.stem for path in CONFIG.glob("*.yaml"))

ARGUMENTS = [
    ("namespace", "", None, "The robot's namespace."),
    ("preset", "default", PRESETS, "Topics, bumper and size of a known robot."),
    ("params_file", "", None, "Your parameter file. It overrides the preset, and the arguments below override it."),
    ("doors_file", "", None, "A door file. Without one, doors are discovered."),
    ("state_dir", "", None, "Where learned state is kept, if not in $ROS_HOME/robo_ml."),
    ("nodes", ",".join(NODES), None, "Which nodes to start, with commas between them."),
    ("observe_only", "", ["", *SWITCH], "Compute everything, but alter no scan."),
    ("global_tf", "", ["", *SWITCH], "Read /tf instead of the tf in the namespace."),
    ("use_sim_time", "", ["", *SWITCH], "Follow /clock, and keep learned state apart from the robot's."),
    ("rviz", "false", SWITCH, "Open RViz."),
    ("nav2", "auto", ["auto", *SWITCH], "Announce the masks to Nav2's filters. With auto, if Nav2 is installed."),
]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, choices=choices, description=text)
        for name, default, choices, text in ARGUMENTS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def start(context):
    given = {name: context.launch_configurations[name] for name, *_ in ARGUMENTS}
    switches = {name: given[name].lower() == "true" for name in given if given[name] in SWITCH}
    namespace = "/" + given["namespace"].strip("/")
    names = list(dict.fromkeys(given["nodes"].replace(",", " ").split()))
    if not names or set(names) - set(NODES):
        raise ValueError(f"nodes:={given['nodes']} is not a list of {', '.join(NODES)}")

    files = [CONFIG / f"{given['preset']}.yaml"]
    if given["params_file"]:
        files.append(Path(given["params_file"]).expanduser())
        if not files[-1].is_file():  # launch_ros would only warn, and run without it
            raise ValueError(f"params_file:={files[-1]} is not a file")
    overrides = {name: switches[name] for name in ("observe_only", "global_tf", "use_sim_time") if name in switches}
    for name in filter(given.get, ("doors_file", "state_dir")):
        overrides[name] = ParameterValue(str(Path(given[name]).expanduser().absolute()), value_type=str)

    actions = [pipeline(NODES[name], namespace, [*files, overrides] if overrides else files) for name in names]
    masks = [name for name in names if name != "obstacles"]
    if masks and switches.get("nav2", "nav2_map_server" in get_packages_with_prefixes()):
        actions += filter_info_servers(masks, namespace)
    if switches["rviz"]:
        actions.append(rviz(namespace, switches))
    return actions


def pipeline(name, namespace, parameters):
    def stop_on_bad_input(event, context):
        if event.returncode == BAD_INPUT and not context.is_shutdown:
            raise RuntimeError(f"{name} refused its settings, so starting it again would not help: see above")

    return Node(
        package="robo_ml",
        executable=name,
        name=name,
        namespace=namespace,
        parameters=parameters,
        output="screen",
        respawn=True,
        respawn_delay=RESPAWN_DELAY,
        on_exit=stop_on_bad_input,
    )


def filter_info_servers(masks, namespace):
    """A keepout filter learns its mask's topic from one of these servers, which Nav2's manager must activate."""
    root = namespace.rstrip("/")
    servers = {
        f"{mask}_filter_info": {"filter_info_topic": f"{root}/{mask}/filter_info", "mask_topic": f"{root}/{mask}/mask"}
        | KEEPOUT
        for mask in masks
    }
    manager = {"autostart": True, "node_names": list(servers)}
    nodes = [("nav2_map_server", "costmap_filter_info_server", *server) for server in servers.items()]
    nodes.append(("nav2_lifecycle_manager", "lifecycle_manager", "robo_ml_filter_manager", manager))
    return [
        Node(package=package, executable=executable, name=name, namespace=namespace, parameters=[parameters])
        for package, executable, name, parameters in nodes
    ]


def rviz(namespace, switches):
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", str(CONFIG / "robo_ml.rviz")],
        parameters=[{"use_sim_time": switches.get("use_sim_time", False)}],
        remappings=[] if switches.get("global_tf") else [("/tf", "tf"), ("/tf_static", "tf_static")],
    )
