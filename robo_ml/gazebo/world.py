"""Writes the Gazebo world from the layout: `python -m robo_ml.gazebo.world > resource/gazebo/building.sdf`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import atan2, cos, hypot, pi, sin
from random import Random

from robo_ml.gazebo import layout

STEP = 0.005  # s. Gazebo publishes its clock at every step, and each node on sim time pays for that.
WALL_HEIGHT = 1.0
DOOR_SPEED = 1.2  # rad/s
TILE = 0.2
STICKS = 70
COLOURS = {
    "smooth": "0.8 0.8 0.75",
    "tiles": "0.55 0.7 0.8",
    "rubble": "0.6 0.5 0.4",
    "wall": "0.9 0.9 0.9",
    "wood": "0.7 0.45 0.2",
    "dark": "0.2 0.2 0.25",
}
Numbers = Sequence[float]


def tag(element: str, *children: object, **attributes: str) -> str:
    head = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{element}{head}>{''.join(map(str, children))}</{element}>"


def tags(**values: object) -> str:
    return "".join(tag(element, value) for element, value in values.items())


def lines(parts: Sequence[str]) -> str:
    return "\n" + "\n".join(parts) + "\n"


def numbers(values: Numbers) -> str:
    return " ".join(f"{round(value, 4):g}" for value in values)


def pose(*values: float) -> str:
    return tag("pose", numbers([*values, *[0] * (6 - len(values))]))


def box(*size: float) -> str:
    return tag("geometry", tag("box", tags(size=numbers(size))))


def cylinder(radius: float, length: float) -> str:
    return tag("geometry", tag("cylinder", tags(radius=radius, length=length)))


def solid(name: str, place: str, shape: str, colour: str = "", friction: float = 1.0) -> str:
    """Something to touch and, if it has a colour, to see."""
    surface = tag("surface", tag("friction", tag("ode", tags(mu=friction, mu2=friction))))
    collision = tag("collision", place, shape, surface if friction != 1 else "", name=name)
    if not colour:
        return collision
    material = tag("material", tags(ambient=COLOURS[colour], diffuse=COLOURS[colour]))
    return collision + tag("visual", place, shape, material, name=f"{name}_look")


def system(file: str, name: str, **settings: object) -> str:
    return tag("plugin", tags(**settings), filename=f"gz-sim-{file}-system", name=f"gz::sim::systems::{name}")


def floors() -> Iterator[str]:
    """Gazebo's floors are perfectly flat, so texture is built from low ridges."""
    middle = layout.WIDTH / 2
    for (name, (west, east)), friction in zip(layout.ROOMS.items(), (0.5, 0.7, 1.0), strict=True):
        yield solid(name, pose((west + east) / 2, middle, -0.05), box(east - west, layout.WIDTH, 0.1), name, friction)
    west, east = layout.ROOMS["tiles"]
    for joint in range(1, round((east - west) / TILE)):
        yield solid(f"joint{joint}", pose(west + joint * TILE, middle), box(0.01, layout.WIDTH, 0.0006))
    west, east = layout.ROOMS["rubble"]
    draw = Random(0).uniform
    for stick in range(STICKS):
        length, yaw = 3.0, pi * stick / STICKS
        dx, dy = length / 2 * abs(cos(yaw)), length / 2 * sin(yaw)
        place = pose(draw(west + dx, east - dx), draw(dy - 0.5, layout.WIDTH + 0.5 - dy), 0, 0, 0, yaw)
        yield solid(f"stick{stick}", place, box(length, 0.02, draw(0.004, 0.012)))


def furniture() -> Iterator[str]:
    for n, ((x1, y1), (x2, y2)) in enumerate(layout.walls()):
        shape = box(x2 - x1 or layout.WALL_THICKNESS, y2 - y1 or layout.WALL_THICKNESS, WALL_HEIGHT)
        yield solid(f"wall{n}", pose((x1 + x2) / 2, (y1 + y2) / 2, WALL_HEIGHT / 2), shape, "wall")
    for n, leg in enumerate(layout.LEGS):
        yield solid(f"leg{n}", pose(*leg, 0.35), cylinder(layout.LEG_RADIUS, 0.7), "dark")
    for n, ((x1, z1), (x2, z2)) in enumerate(zip(layout.RAMP, layout.RAMP[1:], strict=False)):
        slope, half = atan2(z2 - z1, x2 - x1), 0.01
        x, z = (x1 + x2) / 2 + half * sin(slope), (z1 + z2) / 2 - half * cos(slope)
        shape = box(hypot(x2 - x1, z2 - z1), layout.RAMP_WIDTH, 2 * half)
        yield solid(f"ramp{n}", pose(x, layout.NORTH_LANE, z, 0, -slope), shape, "wood", 0.5)
    yield solid("low_box", pose(*layout.LOW_BOX, layout.LOW_BOX_SIZE[2] / 2), box(*layout.LOW_BOX_SIZE), "wood")


def moving_part(name: str, place: str, body: str, kind: str, axis: Numbers, speed: float) -> str:
    """A link, and a joint that goes at `speed` to the position last sent on /building/NAME."""
    joint = f"{name}_joint"
    motor = {"topic": f"/building/{name}", "use_velocity_commands": "true", "cmd_max": speed, "cmd_min": -speed}
    return lines(
        [
            tag("link", place, body, name=name),
            tag("joint", tags(parent="anchor", child=name, axis=tags(xyz=numbers(axis))), name=joint, type=kind),
            system("joint-position-controller", "JointPositionController", joint_name=joint, **motor),
        ]
    )


def moving_parts() -> Iterator[str]:
    yield tag("link", name="anchor")
    yield tag("joint", tags(parent="world", child="anchor"), name="anchor_joint", type="fixed")
    for name, door in layout.DOORS.items():
        centre = pose(0, layout.DOOR_WIDTH / 2, WALL_HEIGHT / 2 + 0.02)
        leaf = solid("leaf", centre, box(layout.LEAF_THICKNESS, layout.DOOR_WIDTH - 0.02, WALL_HEIGHT), "wood")
        yield moving_part(name, pose(*door.jambs[0]), leaf, "revolute", (0, 0, door.swing), DOOR_SPEED)
    shape = cylinder(layout.WALKER_LEG_RADIUS, 0.8)
    legs = "".join(solid(f"leg{n}", pose(*leg, 0.42), shape, "dark") for n, leg in enumerate(layout.WALKER_LEGS))
    yield moving_part("walker", pose(*layout.WALKER_START), legs, "prismatic", (1, 0, 0), layout.WALKER_SPEED)
    yield system("pose-publisher", "PosePublisher", use_pose_vector_msg="true", update_frequency=20)


def dust() -> str:
    """Gazebo's lidar gets stray returns from particles."""
    motion = tags(lifetime=2, rate=4, min_velocity=0.1, max_velocity=0.2, particle_scatter_ratio=0.1)
    cloud = tags(emitting="true", size="1 0.6 0.3", particle_size="0.15 0.15 0.15", color_start="0.7 0.7 0.7 0.3")
    return tag("particle_emitter", pose(*layout.DUST, 0.2), cloud, motion, name="dust", type="box")


def world() -> str:
    sun = tags(cast_shadows="false", diffuse="0.8 0.8 0.8 1", direction="-0.4 0.3 -0.9")
    fixed = tag("link", lines([*floors(), *furniture(), dust()]), name="fixed")
    parts = [
        tag("physics", tags(max_step_size=STEP, real_time_factor=1), name="slow_clock", type="dart"),
        system("physics", "Physics"),
        system("sensors", "Sensors", render_engine="ogre2"),
        system("imu", "Imu"),
        system("contact", "Contact"),
        system("forcetorque", "ForceTorque"),
        system("particle-emitter", "ParticleEmitter"),
        system("scene-broadcaster", "SceneBroadcaster"),
        system("user-commands", "UserCommands"),
        tag("light", sun, name="sun", type="directional"),
        tag("model", tags(static="true"), fixed, name="rooms"),
        tag("model", lines(list(moving_parts())), name="building"),
        tag("include", tags(uri="model://rover"), pose(0, layout.SOUTH_LANE)),
    ]
    note = "<!-- Written by `python -m robo_ml.gazebo.world`. Edit robo_ml/gazebo/layout.py, not this file. -->"
    return "\n".join(
        ['<?xml version="1.0"?>', note, tag("sdf", tag("world", lines(parts), name="tour"), version="1.9")]
    )


if __name__ == "__main__":
    print(world())
