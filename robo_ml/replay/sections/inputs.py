"""The report's account of what was found and missing in the bag."""

from __future__ import annotations

from robo_ml.replay.playback import Playback
from robo_ml.replay.sections.section import Section, Table


def inputs_section(playback: Playback, warnings: list[str]) -> Section:
    rows: list[tuple[str, str, object, str]] = []
    for role, topic in playback.found.items():
        count = playback.counts[topic]
        rows.append((role, topic, count, f"{count / playback.seconds:.1f}" if playback.seconds and count > 1 else ""))
    rows += [(role, why, "", "") for role, why in playback.missing.items()]
    headline = f"Used {', '.join(dict.fromkeys(playback.found.values()))}."
    if absent := [role for role, why in playback.missing.items() if why == "not in the bag"]:
        headline += f" Not in the bag: {', '.join(absent)}."
    headline += "".join(f" No {role}: {why}." for role, why in playback.missing.items() if role not in absent)
    section = Section("Inputs", headline)
    if warnings:
        section.parts.append(Table("Things to know", ["Warning"], [[warning] for warning in warnings]))
    caption = "A missing input switches off only what needs it"
    section.parts.append(Table(caption, ["Role", "Topic", "Messages", "Rate (Hz)"], rows))
    return section
