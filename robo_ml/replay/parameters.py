"""Settings from a ROS parameter file, without ROS."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, is_known_parameter, wiring
from robo_ml.messages.wiring import Wiring
from robo_ml.perception.settings import Settings, Spec, unknown_setting
from robo_ml.perception.yamlfile import read_yaml

SECTION = "ros__parameters"
BOOLEANS = dict.fromkeys(["true", "yes", "on", "y"], True) | dict.fromkeys(["false", "no", "off", "n"], False)


def load_settings(target: Wiring, path: Path | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, then the file, then those `overrides` that this pipeline has a setting for."""
    specs = target.settings.specs()
    values = _read(target, path) if path else {}
    return target.settings().changed(values | {k: v for k, v in (overrides or {}).items() if k in specs})


def _read(target: Wiring, path: Path) -> dict[str, Any]:
    sections = list(_sections(read_yaml(path), "", set()))
    nodes = [wiring(name).node for name in NAMES]
    if not any(fnmatchcase(node, pattern) for _, pattern, _ in sections for node in nodes):
        raise InputError(
            f"{path} has nothing for our nodes: put settings under `/**:` or `{nodes[0]}:`, then `{SECTION}:`"
        )
    specs, values, spaces = target.settings.specs(), {}, set()
    for space, pattern, section in sections:
        if not fnmatchcase(target.node, pattern):
            if pattern not in nodes and (near := get_close_matches(pattern.lower(), nodes, 1, 0.85)):
                raise InputError(f"{path} names the node '{pattern}'; ours is '{near[0]}'")
            continue
        spaces.add(space)
        for key, node in section.value:
            name, where = str(key.value), f"{path} line {key.start_mark.line + 1}"
            if name in specs:
                try:
                    values[name] = specs[name].check(name, _value(node, specs[name]))
                except InputError as error:
                    raise InputError(f"{where}: {error}") from None
            elif _is_misspelt(name, specs, shared=pattern != target.node):
                raise InputError(f"{where}: {unknown_setting(name, specs)}")
    if len(robots := sorted(space for space in spaces if space and "*" not in space)) > 1:
        raise InputError(f"{path} sets {target.node} in the namespaces {', '.join(robots)}: keep only this robot's")
    return values


def _is_misspelt(name: str, specs: Mapping[str, Spec], shared: bool) -> bool:
    """A wildcard section may also hold other packages' parameters, so there only near misses count."""
    if shared:
        return not is_known_parameter(name) and bool(get_close_matches(name.lower(), specs, 1, 0.8))
    return not is_known_parameter(name) or any(name in wiring(other).settings.specs() for other in NAMES)


def _sections(node: Node | None, name: str, seen: set[int]) -> Iterator[tuple[str, str, MappingNode]]:
    """Namespace, node name pattern and parameters of each section. Names may be nested or joined by slashes."""
    if not isinstance(node, MappingNode) or id(node) in seen:
        return
    seen.add(id(node))
    for key, inner in node.value:
        if key.value != SECTION:
            yield from _sections(inner, f"{name}/{str(key.value).strip('/')}", seen)
        elif isinstance(inner, MappingNode):
            space, _, pattern = name.rpartition("/")
            yield space, pattern, inner


def _value(node: Node, spec: Spec) -> Any:
    if isinstance(node, SequenceNode) and all(isinstance(item, ScalarNode) for item in node.value):
        return [_value(item, spec) for item in node.value]
    if not isinstance(node, ScalarNode):
        raise InputError("a parameter is a value or a flat list; put anything nested in quotes")
    if spec.kind is bool:
        return BOOLEANS.get(node.value.lower(), node.value)
    try:
        return node.value if spec.kind is str else float(node.value)
    except ValueError:
        return node.value
