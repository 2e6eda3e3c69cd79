"""The report's answer to how many surfaces there are."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from robo_ml.perception.terrain.features import HOP
from robo_ml.replay.sections.section import Part, Picture, Section, Table
from robo_ml.study.explore import structure_pictures as pictures
from robo_ml.study.explore.event_sections import NEEDS
from robo_ml.study.explore.structure import APART, Structure, surface_name

SURE = 0.9  # the soft assignment at which a window counts as certain
COLUMNS = "Surface", "Share", "Roughness (m/s²)", "Speed (m/s)", "Mean stay (s)", "Certain windows", "Longest stay"


def structure_section(found: Structure | None, run_names: list[str], named_by_node: bool) -> Section:
    if found is None:
        return Section("Surfaces", f"Not counted: that needs {NEEDS['surface']}.")
    space, opinions = found.space, found.opinions
    streams = ", ".join(dict.fromkeys(name.partition(".")[0] for name in space.names))
    method = (
        f"{len(space.placed):,} windows of motion, with {len(space.names)} features from {streams}, were reduced to "
        f"{space.points.shape[1]} directions that stay steady for seconds. "
        + ("The effect of speed was taken out." if space.knows_speed else "")
        + (" The other sections use the saved state's surfaces instead of these." if named_by_node else "")
    )
    if found.suggested == 1:
        method += " Most methods below split even a single cloud, so their counts mean little here."
    parts: list[Part] = [
        Table("From smooth to rough. Roughness and speed are medians", COLUMNS, _rows(found, run_names)),
        Picture(pictures.maps(found), f"{len(found.sample):,} windows, coloured by surface."),
        Picture(pictures.soft_assignments(found), "The Gaussian mixture's soft assignments, from the start."),
        method,
        Table("How many each method finds", list(opinions), [list(opinions.values())]),
        Picture(pictures.counting(found), "Each method's pick is ringed."),
        Picture(pictures.dendrograms(found), "Dashes mark the cut. Branches with few windows are not counted."),
        f"To have the terrain node use {found.count} cluster{'s' * (found.count > 1)}, run this again with "
        "--adopt STATE_FOLDER. Choose another number with --clusters N or --cut TREE:HEIGHT.",
    ]
    figures = {"count": found.count, "suggested": found.suggested, "silhouette": found.silhouette}
    figures_of_methods = {"by_method": opinions, "cuts": found.heights, "windows": len(space.placed)}
    return Section("Surfaces", _headline(found), parts, {**figures, **figures_of_methods})


def _headline(found: Structure) -> str:
    counts, suggested = list(found.opinions.values()), found.suggested
    finer = sorted(found.opinions[method] for method in ("Elbow", "Mixture"))
    if suggested == 1:
        text = "The ground feels like one surface: nothing sets any stretch apart from the rest."
    elif found.silhouette < APART:
        text = f"About {suggested} surfaces, which blend into each other: methods find {min(counts)} to {max(counts)}."
    elif finer[0] > suggested:
        text = f"{suggested} kinds of ground stand apart, and may divide further, into about {finer[0]} surfaces."
    elif 2 * counts.count(suggested) < len(counts):
        text = f"Probably {suggested} surfaces, though methods find {min(counts)} to {max(counts)}."
    else:
        text = f"There are {suggested} distinct surfaces; {counts.count(suggested)} of {len(counts)} methods agree."
    if suggested > 1 and not found.space.knows_speed:
        text += " With no odometry, one surface at two speeds may count twice."
    return text + (f" This report uses your choice of {found.count}." if found.count != suggested else "")


def _rows(found: Structure, run_names: list[str]) -> list[list[str]]:
    about, surfaces = found.space.about[found.space.placed], found.surfaces
    starts = np.flatnonzero(np.r_[True, (np.diff(surfaces) != 0) | (np.diff(about["run"]) != 0)])
    lengths, rows = np.diff(starts, append=len(surfaces)), []
    for surface in np.unique(surfaces).tolist():
        mine, stays = surfaces == surface, np.flatnonzero(surfaces[starts] == surface)
        longest = about[starts[stays[lengths[stays].argmax()]]]
        since = longest["stamp"] - found.space.about["stamp"][(found.space.about["run"] == longest["run"]).argmax()]
        rows.append(
            [
                surface_name(surface),
                f"{mine.mean():.0%}",
                _median(about["roughness"][mine]),
                _median(abs(about["speed"][mine])),
                f"{HOP * lengths[stays].mean():.1f}",
                f"{(found.shares[mine, surface] >= SURE).mean():.0%}",
                f"{since:.0f} s into {run_names[longest['run']]}",
            ]
        )
    return rows


def _median(values: NDArray[np.float64]) -> str:
    known = values[np.isfinite(values)]
    return f"{np.median(known):.2f}" if len(known) else ""
