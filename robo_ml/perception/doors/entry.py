"""One value of a YAML file, which knows its line and its door, so that a mistake can be named with both."""

from __future__ import annotations

from difflib import get_close_matches
from typing import NamedTuple

import yaml

from robo_ml.errors import InputError

LARGEST = 1e8


class Entry(NamedTuple):
    node: yaml.Node
    path: str
    subject: str = ""
    key: str = ""

    @property
    def line(self) -> int:
        return self.node.start_mark.line + 1

    def about(self, subject: str) -> Entry:
        return Entry(self.node, self.path, subject, self.key)

    def mistake(self, what: str) -> InputError:
        return InputError(f"{self.path} line {self.line}{', ' * bool(self.subject)}{self.subject}: {what}")

    def fields(self, required: tuple[str, ...] = (), optional: tuple[str, ...] | None = None) -> dict[str, Entry]:
        """The values of a mapping. If `optional` is given, any other key is a mistake, and case does not matter."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.mistake("expected keys with values here, such as 'name: kitchen', with a space after each colon")
        found: dict[str, Entry] = {}
        merged: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            at = Entry(key_node, self.path, self.subject, "a key")
            key = at.text() if optional is None else at.text().lower()
            if key == "<<":
                merged |= self._merged(value, required + (optional or ()) if optional is not None else None)
            elif key in found:
                raise at.mistake(f"'{key}' is given twice. Each door starts with '- '")
            elif optional is not None and key not in required + optional:
                nearest = get_close_matches(key, required + optional, n=1, cutoff=0)[0]
                raise at.mistake(f"there is no key '{key[:40]}'; the nearest is '{nearest}'")
            else:
                found[key] = Entry(value, self.path, self.subject, key)
        found = merged | found
        for key in required:
            if key not in found:
                raise self.mistake(f"'{key}' is missing")
        return found

    def _merged(self, node: yaml.Node, allowed: tuple[str, ...] | None) -> dict[str, Entry]:
        """What `<<: *defaults` brings in."""
        source = Entry(node, self.path, self.subject)
        if isinstance(node, yaml.MappingNode) and any(key.value == "<<" for key, _ in node.value):
            raise source.mistake("a '<<' cannot bring in another '<<'. Write the values out")
        return source.fields(optional=allowed)

    def items(self, least: int = 0) -> list[Entry]:
        """The items of a list. A key with nothing after it is an empty list."""
        if not least and self.node.tag.endswith(":null"):
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.mistake(f"'{self.key}' must be a list: start each item with '- '")
        if len(self.node.value) < least:
            raise self.mistake(f"an item of '{self.key}' must have at least {least} values")
        return [Entry(item, self.path, self.subject, self.key) for item in self.node.value]

    def text(self) -> str:
        """As it was typed: 007 and `no` are names too."""
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.value.strip():
            raise self.mistake(f"'{self.key}' needs a single value")
        return " ".join(self.node.value.split())

    def number(self) -> float:
        text = self.text()
        try:
            if abs(number := float(text)) < LARGEST:
                return number
        except ValueError:
            pass
        raise self.mistake(f"'{self.key}' has '{text[:40]}' where a plain number such as -1.5 belongs")
