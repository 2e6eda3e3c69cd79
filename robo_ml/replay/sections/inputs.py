"""The report's account of what was found and missing in the bag."""

from __future__ import annotations

from collections.abc import Mapping

from robo_ml.replay.roles import ABSENT
from robo_ml.replay.sections.section import Section, Table


def inputs_section(
    found: Mapping[str, str], missing: Mapping[str, str], counts: Mapping[str, int], seconds: float, warnings: list[str]
) -> Section:
    rows: list[tuple[str, str, object, str]] = []
    for role, topic in found.items():
        count = counts[topic]
        rows.append((role, topic, count, f"{count / seconds:.1f}" if seconds and count > 1 else ""))
    rows += [(role, why, "", "") for role, why in missing.items()]
    headline = f"Used {', '.join(dict.fromkeys(found.values()))}."
    if absent := [role for role, why in missing.items() if why == ABSENT]:
        headline += f" Not in the bag: {', '.join(absent)}."
    headline += "".join(f" No {role}: {why}." for role, why in missing.items() if role not in absent)
    section = Section("Inputs", headline)
    if warnings:
        section.parts.append(Table("Things to know", ["Warning"], [[warning] for warning in warnings]))
    caption = "A missing input switches off only what needs it"
    section.parts.append(Table(caption, ["Role", "Topic", "Messages", "Rate (Hz)"], rows))
    return section
