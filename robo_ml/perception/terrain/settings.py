"""The terrain pipeline's settings."""

from __future__ import annotations

from dataclasses import dataclass

from robo_ml.errors import InputError
from robo_ml.perception.settings import ImuSettings, MapSettings, setting
from robo_ml.perception.terrain.advice import AdviceSettings

MOST_CLUSTERS = 64
MOST_EXTRA_STREAMS = 8


@dataclass(frozen=True)
class TerrainSettings(ImuSettings, MapSettings, AdviceSettings):
    tactile_topic: str = setting("tactile", "The taxel array. Empty switches it off.")
    tactile_field: str = setting("data", "Path to the taxel readings in that topic's message.")
    joint_topic: str = setting("joint_states", "The wheel or leg efforts. Empty switches them off.")
    joint_field: str = setting("effort", "Path to the efforts in that topic's message.")
    wrench_topic: str = setting("wrench", "The force sensor of a foot or a whisker. Empty switches it off.")
    wrench_field: str = setting("wrench", "Path to the forces in that topic's message.")
    extra_streams: tuple[str, ...] = setting((), "More numeric inputs, each written as `topic:field.path`.")
    name_topic: str = setting("terrain/name", "Text published here names the surface underfoot.")
    max_clusters: int = setting(16, "The most surfaces that are told apart.", "", (1, MOST_CLUSTERS))
    ids_from: str = setting("kmeans", "Whose prototypes give the cluster id.", choices=("kmeans", "som"), live=True)
    mask_resolution: float = setting(0.25, "Side of a cell of the terrain mask.", "m", (0.05, 10))
    mask_max_cost: int = setting(70, "Cost of the roughest ground. Nav2 takes 100 as lethal.", "", (1, 90))
    mask_roughness: float = setting(3.0, "The roughness that gets the highest cost.", "m/s^2", (0.01, 100))

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.extra_streams) > MOST_EXTRA_STREAMS:
            raise InputError(f"setting 'extra_streams' has more than the limit of {MOST_EXTRA_STREAMS} entries")
        for entry in self.extra_streams:
            if not all(part.strip() for part in entry.partition(":")):
                raise InputError(f"write each of 'extra_streams' as topic:field, like battery:current, not {entry!r}")
