"""Read a YAML file that a user wrote, keeping each value's text and line."""

from __future__ import annotations

from pathlib import Path

import yaml

from robo_ml.errors import InputError

MAX_BYTES = 16 * 2**20
MAX_NESTING = 32
MAX_ALIASES = 10_000


def read_yaml(path: Path | str) -> yaml.Node | None:
    """The file's node tree, or None if it is empty. A node's line is `node.start_mark.line + 1`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
        _check_nesting(path, content)
        return yaml.compose(content, yaml.CSafeLoader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path} line {line} is not valid YAML: {error.problem}. Check indents, tabs and brackets"
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _check_nesting(path: Path | str, content: bytes) -> None:
    depth = aliases = 0
    for event in yaml.parse(content, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_NESTING or aliases > MAX_ALIASES:
            raise InputError(f"{path} passes the limit of {MAX_NESTING} levels of nesting or {MAX_ALIASES} aliases")
