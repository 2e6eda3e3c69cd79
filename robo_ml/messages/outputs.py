"""Fields of the standard messages that several pipelines publish."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robo_ml.messages.wiring import Fields

CLOUD = "sensor_msgs/msg/PointCloud2"
GRID = "nav_msgs/msg/OccupancyGrid"
MARKERS = "visualization_msgs/msg/MarkerArray"
DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
_FLOAT32 = 7  # sensor_msgs/PointField


def header(stamp: float, frame: str = "") -> Fields:
    sec, microseconds = divmod(round(stamp * 1e6), 10**6)
    return {"stamp": {"sec": sec, "nanosec": microseconds * 1000}, "frame_id": frame}


def cloud(head: Any, names: tuple[str, ...], rows: ArrayLike) -> Fields:
    """A PointCloud2 with a float32 field for each of `names`, which start with x, y and z."""
    table = np.ascontiguousarray(rows, "<f4").reshape(-1, len(names))
    return {
        "header": head,
        "height": 1,
        "width": len(table),
        "fields": [{"name": name, "offset": 4 * i, "datatype": _FLOAT32, "count": 1} for i, name in enumerate(names)],
        "point_step": 4 * len(names),
        "row_step": table.nbytes,
        "data": table.ravel().view(np.uint8),
    }


def grid(head: Any, origin: tuple[float, float], resolution: float, cells: NDArray[np.int8]) -> Fields:
    """An OccupancyGrid from cells indexed [y, x]; `origin` is the corner of the first."""
    corner = {"position": {"x": float(origin[0]), "y": float(origin[1])}, "orientation": {"w": 1.0}}
    info = {"resolution": float(resolution), "width": cells.shape[1], "height": cells.shape[0], "origin": corner}
    return {"header": head, "info": info, "data": cells.ravel()}


def status(name: str, level: int, message: str, values: dict[str, Any]) -> Fields:
    """One DiagnosticStatus: level 0 is OK, 1 a warning and 2 an error."""
    pairs = [{"key": key, "value": f"{v:.4g}" if isinstance(v, float) else str(v)} for key, v in values.items()]
    return {"level": level, "name": name, "message": message, "hardware_id": "robo_ml", "values": pairs}
