"""The door pipeline's settings."""

from __future__ import annotations

from dataclasses import dataclass

from robo_ml.errors import InputError
from robo_ml.perception.settings import ContactSettings, MapSettings, ScanSettings, setting


@dataclass(frozen=True)
class DoorSettings(ScanSettings, ContactSettings, MapSettings):
    doors_file: str = setting("", "A door file or an Open-RMF building.yaml. Empty discovers doors instead.")
    doors_level: str = setting("", "The level to read from an Open-RMF building that has several.")
    discover: str = setting(
        "auto", "When to look for unlisted doors. `auto` is without a door file.", choices=("auto", "always", "never")
    )
    min_door_width: float = setting(0.6, "The narrowest doorway to discover.", "m", (0.3, 3.0))
    max_door_width: float = setting(2.0, "The widest doorway to discover.", "m", (0.5, 3.0))
    min_clear_width: float = setting(0.5, "A door that is open by less counts as closed.", "m", (0.1, 3.0), live=True)
    robot_radius: float = setting(0.3, "How far the robot reaches from its base frame.", "m", (0.05, 2.0), live=True)
    bump_hold: float = setting(
        30.0, "How long a bump keeps a door closed against the laser.", "s", (0, 3600), live=True
    )
    mask_age: float = setting(60.0, "How long a door seen closed stays in the keepout mask.", "s", (0, 3600), live=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_door_width >= self.max_door_width:
            raise InputError("setting 'min_door_width' must be below 'max_door_width'")
