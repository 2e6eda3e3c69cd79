"""The doors of the map that the robot is in, listed and discovered, and what is saved of other maps."""

from __future__ import annotations

import numpy as np

from robo_ml.algorithms.learner import State
from robo_ml.perception.atlas import UNKNOWN_MAP, Atlas
from robo_ml.perception.doors.bulletin import Bulletin
from robo_ml.perception.doors.discovery import Discovery
from robo_ml.perception.doors.doorfile import DoorFile, Listing, read_doors
from robo_ml.perception.doors.keepout import Keepout
from robo_ml.perception.doors.places import discovered_listings, fill, saved_rows
from robo_ml.perception.doors.register import MAX_DOORS, Register
from robo_ml.perception.doors.results import FIRST_DISCOVERED
from robo_ml.perception.doors.settings import DoorSettings


class Building:
    """`frame` is the door file's. Without one it is the map frame once the robot is localized, and the odometry
    frame until then. Doors in the odometry frame are never saved.
    """

    def __init__(self, settings: DoorSettings) -> None:
        path = settings.doors_file
        file = read_doors(path, settings.map_frame, settings.doors_level) if path else DoorFile("", [])
        self.frame, self.listed = file
        self._file_frame, self._map_frame, self._odom_frame = file.frame, settings.map_frame, settings.odom_frame
        self._discovering = settings.discover == "always" or (settings.discover == "auto" and not path)
        self.register = Register()
        self.bulletin = Bulletin(self.register)
        self.discovery: Discovery | None = None
        self.keepout = Keepout()
        self._unmapped: State | None = None
        self.atlas = Atlas(settings.map_name, self._take, self._put)
        self._put(None)

    @property
    def unplaced(self) -> bool:
        """Whether a better frame may yet turn up."""
        return not self._file_frame and self.frame != self._map_frame

    @property
    def full(self) -> bool:
        return self._discovering and len(self.register.doors) >= MAX_DOORS

    def settle(self, frame: str) -> None:
        """The robot has a pose in this frame."""
        if frame and frame != self.frame:
            self.frame = frame
            self._put(None)

    def unsaved(self) -> str | None:
        found = len(self.register.doors) > len(self.listed)
        return UNKNOWN_MAP if found and self._lasting and not self.atlas.known else None

    def discovered(self) -> list[Listing]:
        return discovered_listings(self.register.saved())

    def rewind(self) -> None:
        if self.frame == self._odom_frame and not self._file_frame:  # odometry starts again too
            self._put(None)
        self.register.forget()
        self.bulletin.restart()
        self.keepout.restart()

    def state(self) -> State:
        """Where no map is known, the door file says where the robot is, so its doors are saved all the same."""
        unmapped = self._unmapped
        if not self.atlas.known and self.listed and self._lasting:
            rows = self._take()["doors"]
            unmapped = {"doors": rows[rows[:, 0] < FIRST_DISCOVERED], "next": 1, "frame": self.frame}
        return {"atlas": self.atlas.state(), "unmapped": unmapped}

    def restore(self, state: State) -> None:
        for places in (state["unmapped"], *(page["places"] for page in state["atlas"]["pages"])):
            saved_rows(places)
            if places and not (isinstance(places["frame"], str) and 0 < int(places["next"]) < 10**7):
                raise ValueError("the saved doors have no frame or no next number")
        self._unmapped = state["unmapped"]
        if self.listed and not self.atlas.known:
            self._put(self._unmapped)
        self.atlas.restore(state["atlas"])

    @property
    def _lasting(self) -> bool:
        return self.frame not in ("", self._odom_frame)

    def _take(self) -> State:
        rows = np.concatenate([self.register.saved(), self._unused]) if self._lasting else self._unused
        number = self.discovery.next_number if self.discovery else self._next_number
        return {"doors": rows, "next": number, "frame": self.frame if self._lasting else self._map_frame}

    def _put(self, places: State | None) -> None:
        rows = saved_rows(places)
        if len(rows) and not self._file_frame:
            self.frame = self._map_frame
        if places is None and self.discovery:  # no name is used twice in a run
            self._next_number = self.discovery.next_number
        else:
            self._next_number = int(places["next"]) if places else 1
        self.bulletin.start_over()
        self.register.clear()
        self.keepout.restart()
        usable = rows if self._lasting else rows[:0]
        unused = fill(self.register, self.listed, usable, self._discovering)
        self._unused = unused if self._lasting else rows
        names = frozenset(door.name for door in self.listed)
        self.discovery = Discovery(self.register, self._next_number, names) if self._discovering else None
