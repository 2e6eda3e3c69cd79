"""Pictures of the events, of the ID3 tree and of the Bayesian network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from robo_ml.algorithms.offline.id3 import Tree
from robo_ml.replay.drawing import figure
from robo_ml.study.explore.events import Events

MOST_SECONDS = 1000  # in the timeline, which has about as many pixels
MOST_NODES, MOST_KEYS, LONGEST_NAME = 40, 10, 24
QUIET = "#dfe3e8"
_COLOURS = {
    "speed": (QUIET, "#e6c229", "#b3cde3", "#5b9bd0", "#14508c"),
    "phantoms": (QUIET, "#cc79a7"),
    "bump": (QUIET, "#c81e1e"),
    "door": (QUIET, "#009e73", "#d55e00"),
}


def colours(event: str, count: int) -> NDArray[np.float64]:
    """A row of RGBA for each of an event's values."""
    if event in _COLOURS:
        return to_rgba_array(_COLOURS[event])
    places = np.arange(count)
    return colormaps["tab20"](places * 2 % 20 + places // 10 % 2)


def timeline(events: Events) -> Figure:
    drawn, axes = figure(0.55 + 0.5 * len(events.columns), len(events.columns), sharex=True, squeeze=False)
    for axis, (event, column) in zip(axes[:, 0], events.columns.items(), strict=True):
        values, shown = events.values(event), column[:MOST_SECONDS]
        palette, strip = colours(event, len(values)), np.ones((1, len(shown), 4))
        for value, colour in zip(values, palette, strict=True):
            strip[0, shown == value] = colour
        axis.imshow(strip, aspect="auto", interpolation="nearest", extent=(0, len(shown), 0, 1))
        axis.set_yticks([0.5], [event])
        axis.spines["left"].set_visible(False)
        keys = [Patch(color=c, label=v[:LONGEST_NAME]) for v, c in zip(values, palette, strict=True)][:MOST_KEYS]
        look = {"ncols": 5, "handlelength": 0.8, "columnspacing": 0.7, "handletextpad": 0.3, "fontsize": 8}
        axis.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5), **look)
    axes[-1, 0].set_xlabel("seconds of data")
    return drawn


def tree_picture(tree: Tree, event: str, values: Sequence[str]) -> Figure:
    """A row for each node, indented by depth, with the shares of the event's values. Deep nodes give way first."""
    nodes = list(tree.walk())
    while len(nodes) > MOST_NODES and (depth := max(len(path) for path, _ in nodes)) > 1:
        nodes = [(path, node) for path, node in nodes if len(path) < depth]
    drawn, (words, bars) = figure(0.9 + 0.24 * len(nodes), columns=2, sharey=True)
    rows = {path: row for row, (path, _) in enumerate(nodes)}
    for row, (path, node) in enumerate(nodes):
        name = f"{path[-1][0]} = {path[-1][1][:LONGEST_NAME] or 'unknown'}" if path else "all"
        gain = f", split gains {node.gain:.3f} bits" if node.split else ""
        words.text(len(path), row, f"{name}  ({node.counts.total()} s{gain})", va="center")
        if path:
            elbow = [len(path) - 0.8, len(path) - 0.8, len(path) - 0.15], [rows[path[:-1]] + 0.4, row, row]
            words.plot(*elbow, color="0.6", linewidth=0.8)
    shares = np.array([[100 * node.counts[value] / node.counts.total() for value in values] for _, node in nodes])
    palette, start = colours(event, len(values)), np.zeros(len(nodes))
    for place in reversed(range(len(values))):
        label = f"{event} = {values[place][:LONGEST_NAME]}" if len(values) <= MOST_KEYS else None
        bars.barh(range(len(nodes)), shares[:, place], left=start, color=palette[place], label=label)
        start += shares[:, place]
    words.set(xlim=(0, 14), ylim=(len(nodes) - 0.4, -0.6))
    words.axis("off")
    bars.set(xlim=(0, 100), xlabel="% of seconds", yticks=[])
    if len(values) <= MOST_KEYS:
        bars.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return drawn


def network_picture(parents: Mapping[str, Sequence[str]]) -> Figure:
    """Causes to the left of their effects, with the edges as arcs."""
    order = list(TopologicalSorter(parents).static_order())
    drawn, axis = figure(2.3)
    box = {"boxstyle": "round,pad=0.6", "facecolor": "#e3eef9", "edgecolor": "#1668b3"}
    labels = {e: axis.text(x, 0, e, ha="center", va="center", bbox=box, fontsize=11) for x, e in enumerate(order)}
    for child, causes in parents.items():
        for parent in causes:
            start, end = order.index(parent), order.index(child)
            bend = 0 if end - start == 1 else 0.24 if start % 2 else -0.24
            ends = {"patchA": labels[parent].get_bbox_patch(), "patchB": labels[child].get_bbox_patch()}
            arrow = {"arrowstyle": "-|>", "color": "#44505e", "connectionstyle": f"arc3,rad={bend}", **ends}
            axis.annotate("", (end, 0), (start, 0), arrowprops=arrow, zorder=5)
    axis.set(xlim=(len(order) / 2 - 3, len(order) / 2 + 2), ylim=(-1, 1))
    axis.axis("off")
    return drawn
