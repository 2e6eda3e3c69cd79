"""terrain.csv, and the report's part on surfaces."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import isfinite, nan
from pathlib import Path
from typing import Any

import numpy as np

from robo_ml.messages.terrain import colour
from robo_ml.perception.terrain.features import EDGES, HOP, LENGTH
from robo_ml.perception.terrain.pipeline import Reading, TerrainPipeline
from robo_ml.perception.terrain.windows import FEELERS, Window
from robo_ml.replay.drawing import Thinned, figure
from robo_ml.replay.sections.section import Part, Picture, Section, Table
from robo_ml.replay.tables import CsvWriter, as_text

COLUMNS = "stamp", "cluster", "label", "confidence", "novelty", "roughness", "unit", "estimate", "moving", "x", "y"
DRAWN = 4000  # windows at most


class Recorder:
    def __init__(self, pipeline: TerrainPipeline, folder: Path) -> None:
        self._pipeline, self._table = pipeline, CsvWriter(folder / "terrain.csv", COLUMNS)
        self._drawn: Thinned[tuple[float, ...]] = Thinned(DRAWN)
        self._windows, self._frame = 0, ""
        self._moving: Counter[int] = Counter()
        self._labels: Counter[str] = Counter()
        self._hits: Counter[int] = Counter()
        self._roughness: dict[int, float] = defaultdict(float)
        self._spectra: dict[int, Any] = {}
        self._names: tuple[str, ...] = ()
        self._stream, self._bands = "", np.empty((0, 0), np.intp)

    def add(self, r: object) -> None:
        if not isinstance(r, Reading):
            return
        x, y = r.position or (nan, nan)
        measures = [_cell(value, ".4g") for value in (r.confidence, r.novelty, r.roughness)]
        rest = r.unit, _cell(r.estimate, ".6g"), int(r.window.moving), _cell(x, ".3f"), _cell(y, ".3f")
        self._table.write([f"{r.stamp:.3f}", r.cluster, as_text(r.label), *measures, *rest])
        self._windows += 1
        if r.position and r.frame != self._frame:  # positions in the earlier frame do not belong on this route
            self._frame, self._drawn.items = r.frame, [(*row[:-2], nan, nan) for row in self._drawn.items]
        if self._drawn.due():
            self._drawn.add((r.stamp, r.cluster, r.novelty, r.roughness, x, y))
        if r.window.moving and r.label:
            self._labels[r.label] += 1
        if r.window.moving and r.cluster >= 0:
            self._moving[r.cluster] += 1
            self._hits[r.unit] += 1
            self._roughness[r.cluster] += r.roughness if isfinite(r.roughness) else 0.0
            self._add_spectrum(r.cluster, r.window)

    def finish(self) -> Section:
        self._table.close()
        figures: dict[str, Any] = {"windows": self._windows, "surfaces": self._surfaces()}
        figures["clusters"] = sum(surface["kept"] for surface in figures["surfaces"])
        figures["labels"] = {label: count * HOP for label, count in self._labels.most_common()}
        if not self._moving:
            why = "the robot stood still, or nothing was learned yet" if self._windows else "no sensor feels the ground"
            return Section("Terrain", f"No surface was recognised: {why}.", [], figures)
        stamps, clusters, novelty, roughness, x, y = np.array(self._drawn.items).T
        colours = np.array([colour(cluster) for cluster in range(-1, int(clusters.max()) + 1)])[
            clusters.astype(int) + 1
        ]
        parts: list[Part] = [self._route(x, y, colours)] if np.isfinite(x).any() else []
        parts += [self._timeline(stamps - stamps[0], clusters, colours, novelty, roughness), self._contact_states()]
        rows = [
            [
                s["cluster"],
                s["name"] if s["kept"] else "(merged since)",
                f"{s['share']:.1%}",
                f"{s['seconds']:.0f}",
                f"{s['roughness']:.2f}",
            ]
            for s in self._surfaces()
        ]
        parts.append(Table("Surfaces", ["Cluster", "Name", "Share", "Seconds", "Roughness (m/s²)"], rows))
        parts.append("To name a cluster, replay with --state DIR and run: robo-ml name --state DIR CLUSTER NAME")
        if not self._pipeline.settings.freeze:
            parts.append("These answers were given while learning. Replay again with --freeze to see the final ones.")
        count, seconds = figures["clusters"], self._moving.total() * HOP
        return Section("Terrain", f"{count} surface{'s' * (count > 1)} in {seconds:.0f} s of driving.", parts, figures)

    def _add_spectrum(self, cluster: int, window: Window) -> None:
        if window.names is not self._names:
            streams = [stream for stream in (*FEELERS, *window.sensors) if stream in window.sensors]
            prefix, self._names = "imu.a" if streams[0] == "imu" else f"{streams[0]}.", window.names
            places = [place for place, name in enumerate(self._names) if name.startswith(prefix) and ".band" in name]
            channels = max(1, sum(self._names[place].endswith(".band0") for place in places))
            bands = np.array(places, np.intp).reshape(channels, -1)
            if (streams[0], bands.shape) != (self._stream, self._bands.shape):
                self._spectra = {}
            self._stream, self._bands = streams[0], bands
        powers = window.values[self._bands]
        known = powers == powers
        self._spectra[cluster] = self._spectra.get(cluster, 0) + np.array([np.where(known, powers, 0), known])

    def _surfaces(self) -> list[dict[str, Any]]:
        names, total = self._pipeline.surfaces.names, self._moving.total()
        return [
            {
                "cluster": cluster,
                "name": names.get(cluster, ""),
                "kept": cluster in self._pipeline.surfaces.ids or not self._pipeline.surfaces.clusters,
                "share": count / total,
                "seconds": count * HOP,
                "roughness": self._roughness[cluster] / count,
            }
            for cluster, count in sorted(self._moving.items())
        ]

    def _title(self, cluster: int) -> str:
        return f"{cluster} {self._pipeline.surfaces.names.get(cluster, '')[:20]}".strip()

    def _route(self, x: Any, y: Any, colours: Any) -> Picture:
        drawn, axes = figure(4.5)
        axes.scatter(x, y, c=colours, s=14, linewidths=0)
        for cluster in sorted(self._moving):
            axes.plot([], [], "o", color=colour(cluster), label=self._title(cluster))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), ncols=1 + len(self._moving) // 17, title="Cluster")
        axes.set(xlabel="x (m)", ylabel="y (m)")
        axes.set_aspect("equal", "datalim")
        return Picture(drawn, f"The route by surface, in the {self._frame} frame.")

    def _timeline(self, times: Any, clusters: Any, colours: Any, novelty: Any, roughness: Any) -> Picture:
        drawn, (top, bottom) = figure(4.2, 2, sharex=True, height_ratios=[2, 1])
        ids, lanes = np.unique(clusters.astype(int), return_inverse=True)
        top.scatter(times, lanes, c=colours, marker="|", s=min(200, 15000 / len(ids) ** 2))
        top.set_yticks(range(len(ids)), [self._title(cluster) if cluster >= 0 else "none" for cluster in ids])
        top.set(ylabel="Cluster", ylim=(len(ids) - 0.5, -0.5))
        bottom.plot(times, roughness, color="0.25", linewidth=0.7, label="roughness (m/s²)")
        bottom.plot(times, np.minimum(novelty, 5), color="tab:red", linewidth=0.7, label="novelty (cut at 5)")
        bottom.set(xlabel="Seconds", ylim=(0, None))
        bottom.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, borderpad=0)
        return Picture(drawn, "The surface over time. Novelty well above 1 is ground unlike any met before.")

    def _contact_states(self) -> Picture:
        drawn, (grid, spectra) = figure(3.8, 1, 2, width_ratios=[2, 3])
        grid.set(xticks=[], yticks=[], title="Map of contact states")
        if clusters := self._pipeline.surfaces.clusters:
            grid.imshow(clusters.som.u_matrix(), cmap="Greys", alpha=0.7)
            units = np.array([unit for unit in self._hits if unit >= 0], int)
            sizes = 130 * np.sqrt([self._hits[unit] / max(self._hits.values()) for unit in units])
            row, column = np.divmod(units, clusters.som.shape[1])
            grid.scatter(column, row, sizes, [colour(c) for c in clusters.unit_ids[units]] or None, edgecolors="white")
        for cluster, (total, count) in sorted(self._spectra.items()):
            power = total.sum(axis=0) / np.maximum(count.sum(axis=0), 1)
            label = f"{self._title(cluster)} ({self._moving[cluster] / self._moving.total():.0%})"
            spectra.plot(
                EDGES[: len(power)] / LENGTH, power * 10 / np.log(10), ".-", color=colour(cluster), label=label
            )
        spectra.set(xlabel="Start of band (Hz)", ylabel="Power (dB)", title=f"Spectrum of {self._stream}")
        if self._spectra:
            spectra.legend(loc="center left", bbox_to_anchor=(1, 0.5), ncols=1 + len(self._spectra) // 17, fontsize=8)
        caption = "Left: the SOM's U-matrix, dark between unlike states, with dots sized by hits."
        return Picture(drawn, f"{caption} Right: each cluster's spectrum and share.")


def _cell(value: float, style: str) -> str:
    return format(value, style) if isfinite(value) else ""
