"""Settings, each declared once. ROS parameters, checks of parameter files and the settings page derive from here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any, TypeVar

from robo_ml.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Spec:
    """What one setting is and may hold. `kind` is the type of the value, or of each item of a list."""

    default: Any
    doc: str
    kind: type
    unit: str = ""
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False

    def check(self, name: str, value: Any) -> Any:
        """`value` as this setting's type, or an InputError that says what is allowed."""
        if not isinstance(self.default, tuple):
            return self._check_item(name, value)
        items = [value] if isinstance(value, str | int | float) else value
        if not isinstance(items, Iterable) or isinstance(items, Mapping):
            raise InputError(f"setting '{name}' must be a list, not {value!r}")
        return tuple(self._check_item(name, item) for item in items if item != "")

    def _check_item(self, name: str, value: Any) -> Any:
        number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18
        if number and (self.kind is not int or value == int(value)) and self.kind is not bool:
            value = self.kind(value)
        elif type(value) is not self.kind or self.kind in (int, float):
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[self.kind]
            raise InputError(f"setting '{name}' must be {wanted}, not {value!r}")
        return self._check_range(name, value)

    def _check_range(self, name: str, value: Any) -> Any:
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            low, high = self.bounds
            raise InputError(
                f"setting '{name}' must be from {low:g} to {high:g} {self.unit}".strip() + f", not {value}"
            )
        if self.choices and (value := value.lower()) not in self.choices:
            raise InputError(f"setting '{name}' must be one of {', '.join(self.choices)}, not {value!r}")
        return value


def setting(
    default: T,
    doc: str,
    unit: str = "",
    bounds: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
    items: type = str,
) -> T:
    """Declare a setting. A tuple default makes a list of `items`; a `live` one may change while running."""
    kind = items if isinstance(default, tuple) else type(default)
    return field(default=default, metadata={"spec": Spec(default, doc, kind, unit, bounds, choices, live)})


@dataclass(frozen=True)
class Settings:
    """What every pipeline is told. Subclasses check settings against each other in `__post_init__`."""

    freeze: bool = setting(False, "Predict without learning, and leave the saved state untouched.", live=True)
    state_dir: str = setting("", "Where a node keeps what it learned. Empty is `$ROS_HOME/robo_ml`.")
    save_period: float = setting(60.0, "Time between a node's saves. 0 saves only on exit.", "s", (0, 86400))
    base_frame: str = setting("base_link", "The robot's frame.")
    odom_frame: str = setting("odom", "The frame in which the robot's pose is smooth.")
    map_frame: str = setting("map", "The frame in which the robot is localized.")
    odom_topic: str = setting("odom", "Odometry. Empty switches it off.")
    global_tf: bool = setting(False, "Read `/tf` and `/tf_static` instead of those in the node's namespace.")

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {f.name: f.metadata["spec"] for f in fields(cls)}

    def changed(self: S, values: Mapping[str, Any]) -> S:
        """A copy with `values` applied. A misspelt name is an error that offers the nearest one."""
        for name in values.keys() - self.specs().keys():
            raise InputError(unknown_setting(name, self.specs()))
        return replace(self, **values)


def unknown_setting(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name.lower(), list(known), n=1, cutoff=0.0)
    return f"there is no setting '{name}'; the nearest is '{nearest[0]}'"


@dataclass(frozen=True)
class ScanSettings(Settings):
    scan_topic: str = setting("scan", "The raw laser scan.")


@dataclass(frozen=True)
class ImuSettings(Settings):
    imu_topic: str = setting("imu", "The IMU. Empty switches it off.")


@dataclass(frozen=True)
class ContactSettings(Settings):
    contact_topic: str = setting("contact", "The bumper. Empty switches it off.")
    contact_field: str = setting("data", "Path to the bumper's reading, such as `detections.type`.")
    contact_values: tuple[int, ...] = setting((), "Readings that mean contact. Empty is any but 0.", items=int)
    contact_frame: str = setting("", "The bumper's frame. Its position gives the bearing of a bump.")
    contact_bearings: tuple[float, ...] = setting(
        (0.0,), "Bearing of each bumper, anticlockwise from ahead.", "deg", (-360, 360), items=float
    )
    contact_side_field: str = setting(
        "", "Path to the field that says which bumper was hit: an index into `contact_bearings`, or a frame name."
    )
    contact_side_names: tuple[str, ...] = setting(
        (), "A name for each of `contact_bearings`. A side with one of these names takes that bearing, not its frame's."
    )


@dataclass(frozen=True)
class MapSettings(Settings):
    map_topic: str = setting("map", "The map, read only to recognise which saved places belong to it.")
    map_name: str = setting("", "A name under which places are saved, instead of recognising the map by its walls.")
