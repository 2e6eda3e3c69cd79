"""The pipelines by name."""

from __future__ import annotations

from importlib import import_module

from robo_ml.messages.wiring import Wiring

NAMES = "obstacles", "terrain", "doors"
ROS_PARAMETERS = "use_sim_time", "qos_overrides", "start_type_description_service"


def wiring(name: str) -> Wiring:
    """Imported on demand, so that a node loads only its own pipeline."""
    found: Wiring = import_module(f"robo_ml.messages.{name}").WIRING
    return found


def is_known_parameter(name: str) -> bool:
    """Whether ROS or any pipeline takes `name`. One parameter file often serves all three nodes."""
    return name.partition(".")[0] in ROS_PARAMETERS or any(name in wiring(n).settings.specs() for n in NAMES)
