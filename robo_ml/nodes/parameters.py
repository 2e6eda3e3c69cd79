"""A pipeline's settings as ROS parameters."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from robo_ml.messages.catalogue import is_known_parameter
from robo_ml.perception.settings import Settings, Spec, unknown_setting


def declare(node: Node, defaults: Settings) -> tuple[Settings, list[str]]:
    """Describe every setting on a node that has declared what it was given. Returns the settings, and misspellings."""
    specs = defaults.specs()
    given = node.get_parameters_by_prefix("")
    settings = changed(defaults, given.values())
    for name, spec in specs.items():
        if name in given:
            node.undeclare_parameter(name)
        value = getattr(settings, name)
        if isinstance(value, tuple):
            value = list(value) or [""]  # ROS cannot type an empty list, so this stands for one
        node.declare_parameter(name, value, _describe(spec), ignore_override=True)
    return settings, [
        unknown_setting(name, specs) for name in given if name not in specs and not is_known_parameter(name)
    ]


def changed(settings: Settings, parameters: Iterable[Parameter]) -> Settings:
    """`settings` with those of `parameters` that are settings. Raises InputError for a bad value."""
    specs = settings.specs()
    values: dict[str, Any] = {p.name: p.value for p in parameters if p.name in specs}
    return settings.changed({name: specs[name].default if value is None else value for name, value in values.items()})


def _describe(spec: Spec) -> ParameterDescriptor:
    """Types are dynamic, so that 1 passes for 1.0; `Spec.check` does the checking."""
    notes = [
        f"Unit: {spec.unit}." if spec.unit else "",
        f"One of {', '.join(spec.choices)}." if spec.choices else "",
        "May change while running." if spec.live else "Changes only while the node is unconfigured.",
    ]
    descriptor = ParameterDescriptor(
        description=spec.doc, additional_constraints=" ".join(filter(None, notes)), dynamic_typing=True
    )
    if spec.bounds and spec.kind is int:
        descriptor.integer_range = [IntegerRange(from_value=int(spec.bounds[0]), to_value=int(spec.bounds[1]))]
    elif spec.bounds:
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(spec.bounds[0]), to_value=float(spec.bounds[1]))
        ]
    return descriptor
