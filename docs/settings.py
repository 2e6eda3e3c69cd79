"""Write settings.md from the declarations: `python docs/settings.py`."""

import json
from pathlib import Path

from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.perception.settings import Spec

INTRODUCTION = """# Settings

<!-- Written by `python docs/settings.py`. Change the declarations, not this page. -->

Each setting is a ROS parameter. The nodes and `robo-ml replay --params` read the same file:

```yaml
/**:
  ros__parameters:
    scan_topic: front_scan
    robot_radius: 0.18
```

A setting marked *live* changes with `ros2 param set` while the node runs. The others change only while it is
unconfigured. ROS cannot read an empty list: write `[""]`.
"""


def row(name: str, spec: Spec) -> str:
    allowed = "{:g} to {:g}".format(*spec.bounds) if spec.bounds else ", ".join(spec.choices)
    meaning = spec.doc + " *Live.*" * spec.live
    return f"| `{name}` | `{json.dumps(spec.default)}` | {f'{allowed} {spec.unit}'.strip()} | {meaning} |\n"


def page() -> str:
    nodes = {wiring(name).node: wiring(name).settings.specs() for name in NAMES}
    groups: dict[tuple[str, ...], dict[str, Spec]] = {}
    for specs in nodes.values():
        for name, spec in specs.items():
            groups.setdefault(tuple(node for node in nodes if nodes[node].get(name) == spec), {})[name] = spec
    text = INTRODUCTION
    for users, specs in sorted(groups.items(), key=lambda group: -len(group[0])):
        text += f"\n## {'Every node' if len(users) == len(nodes) else ' and '.join(users)}\n\n"
        text += "| Setting | Default | Allowed | Meaning |\n|---|---|---|---|\n" + "".join(
            map(row, specs, specs.values())
        )
    return text


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page())
