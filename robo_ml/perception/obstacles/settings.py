"""The obstacle classifier's settings."""

from __future__ import annotations

from dataclasses import dataclass

from robo_ml.perception.obstacles.footprint import outline_of
from robo_ml.perception.settings import ContactSettings, ImuSettings, ScanSettings, setting


@dataclass(frozen=True)
class ObstacleSettings(ScanSettings, ImuSettings, ContactSettings):
    observe_only: bool = setting(False, "Judge and learn as usual, but publish every scan unchanged.", live=True)
    loss_budget: float = setting(
        0.002,
        "Share of real returns that may be lost. The threshold calibrates itself to it. 0 removes only the body.",
        bounds=(0, 0.05),
        live=True,
    )
    footprint: str = setting("", "The robot's outline in the base frame, as in Nav2: `[[x, y], [x, y], ...]`.", "m")
    robot_radius: float = setting(
        0.0, "The radius of a round robot, if `footprint` is empty. 0 is unknown.", "m", (0, 5)
    )
    sectors: int = setting(16, "Number of sectors around the robot in `obstacles/sectors`.", bounds=(4, 360))
    bump_lifetime: float = setting(60.0, "Time for which a bump stays an obstacle.", "s", (1, 86400), live=True)
    corrections_topic: str = setting(
        "obstacles/corrections", "Points that an operator or another sensor calls real or false. Empty switches it off."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        outline_of(self.footprint, self.robot_radius)
