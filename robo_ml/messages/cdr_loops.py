"""Little-endian CDR, the bytes of a ROS 2 message. Several times faster than rosbags, which the tests compare it with.

A layout is a class and a tuple of fields. A field is (name, code, count, inner, default): `code` is a type code of
the array module, TEXT or MESSAGE; `count` is SINGLE, COUNTED or a fixed length; `inner` is a nested message's layout.
"""

from array import array
from typing import Any

import cython

if False:  # for linters; the .pxd supplies C's
    from ctypes import memmove as memcpy
    from ctypes import memset

SINGLE, COUNTED = -1, -2
TEXT, MESSAGE, BOOL = "s", "m", "?"


@cython.cfunc
@cython.exceptval(check=False)
def _width(code: cython.Py_UCS4) -> cython.Py_ssize_t:
    return 8 if code in "dqQ" else 4 if code in "fiI" else 2 if code in "hH" else 1


@cython.final
@cython.cclass
class Decoder:
    _layout: tuple
    _raw: bytes
    _at: cython.Py_ssize_t

    def __init__(self, layout: tuple) -> None:
        self._layout = layout

    def decode(self, raw: bytes) -> object:
        """The message, with numeric lists as arrays. Raises ValueError if the bytes are not one."""
        self._raw, self._at = raw, 4
        message = self._message(self._layout)
        if self._at + 3 < len(raw):
            raise ValueError("the message is longer than its type")
        return message

    @cython.cfunc
    @cython.exceptval(-1)
    def _take(self, size: cython.Py_ssize_t, alignment: cython.Py_ssize_t) -> cython.Py_ssize_t:
        start: cython.Py_ssize_t = self._at + ((4 - self._at) & (alignment - 1))
        if start + size > len(self._raw):
            raise ValueError("the message is shorter than its type")
        self._at = start + size
        return start

    @cython.cfunc
    @cython.returns(object)
    def _message(self, layout: tuple) -> Any:
        field: tuple
        code: cython.Py_UCS4
        count: cython.Py_ssize_t
        start: cython.Py_ssize_t
        message = layout[0]()
        for field in cython.cast(tuple, layout[1]):
            code, count = field[1], field[2]
            if count == -1:
                value = self._one(code, field[3])
            else:
                count = self._one("I", None) if count == -2 else count
                if code in "sm?":
                    value = [self._one(code, field[3]) for _ in range(count)]
                else:
                    start = self._take(count * _width(code), _width(code) if count else 1)
                    value = array(field[1], self._raw[start : self._at])
            setattr(message, field[0], value)
        return message

    @cython.cfunc
    @cython.returns(object)
    def _one(self, code: cython.Py_UCS4, inner: object) -> Any:
        wide: cython.double = 0
        narrow: cython.float = 0
        whole: cython.ulonglong = 0
        size: cython.Py_ssize_t = _width(code)
        source: cython.p_char = self._raw
        if code == "m":
            return self._message(inner)
        if code == "s":
            size = self._one("I", None)
            source += self._take(size, 1)
            return source[: max(size - 1, 0)].decode("utf-8")
        source += self._take(size, size)
        if code == "d":
            memcpy(cython.address(wide), source, 8)
            return wide
        if code == "f":
            memcpy(cython.address(narrow), source, 4)
            return narrow
        memcpy(cython.address(whole), source, size)
        if code in "bhiq":
            return cython.cast(cython.longlong, whole << (64 - 8 * size)) >> (64 - 8 * size)
        return whole != 0 if code == "?" else cython.cast(object, whole)


@cython.final
@cython.cclass
class Encoder:
    _layout: tuple
    _buffer: bytearray
    _at: cython.Py_ssize_t

    def __init__(self, layout: tuple) -> None:
        self._layout, self._buffer = layout, bytearray(b"\0\1\0\0")

    def encode(self, fields: object) -> bytes:
        """`fields` is a dict, in which what is left out takes its default, or a message."""
        self._at = 4
        self._message(self._layout, fields)
        start: cython.p_char = self._buffer
        return start[: self._at]

    @cython.cfunc
    @cython.exceptval(-1)
    def _put(self, source: cython.p_void, size: cython.Py_ssize_t, alignment: cython.Py_ssize_t) -> cython.int:
        padding: cython.Py_ssize_t = (4 - self._at) & (alignment - 1)
        if self._at + padding + size > len(self._buffer):
            self._buffer.extend(bytes(self._at + padding + size))
        target: cython.p_char = self._buffer
        memset(target + self._at, 0, padding)
        memcpy(target + self._at + padding, source, size)
        self._at += padding + size
        return 0

    @cython.cfunc
    @cython.returns(object)
    def _message(self, layout: tuple, fields: Any) -> Any:
        field: tuple
        code: cython.Py_UCS4
        count: cython.Py_ssize_t
        packed: bytes
        for field in cython.cast(tuple, layout[1]):
            value = (
                cython.cast(dict, fields).get(field[0], field[4]) if type(fields) is dict else getattr(fields, field[0])
            )
            code, count = field[1], field[2]
            if count == -1:
                self._one(code, field[3], value)
                continue
            if count == -2:
                self._one("I", None, len(value))
            elif len(value) != count:
                raise ValueError(f"{field[0]} must have {count} items")
            if code in "sm?":
                for item in value:
                    self._one(code, field[3], item)
            elif len(value):
                packed = (
                    value.astype(field[1], copy=False) if hasattr(value, "astype") else array(field[1], value)
                ).tobytes()
                self._put(cython.cast(cython.p_char, packed), len(packed), _width(code))

    @cython.cfunc
    @cython.returns(object)
    def _one(self, code: cython.Py_UCS4, inner: object, value: Any) -> Any:
        wide: cython.double
        narrow: cython.float
        whole: cython.ulonglong
        text: bytes
        if code == "m":
            self._message(inner, value)
        elif code == "s":
            text = value.encode("utf-8", "replace")
            self._one("I", None, len(text) + 1)
            self._put(cython.cast(cython.p_char, text), len(text) + 1, 1)
        elif code == "d":
            wide = value
            self._put(cython.address(wide), 8, 8)
        elif code == "f":
            narrow = value
            self._put(cython.address(narrow), 4, 4)
        else:
            whole = (
                cython.cast(cython.longlong, int(value))
                if code in "bhiq"
                else cython.cast(cython.ulonglong, int(value))
            )
            self._put(cython.address(whole), _width(code), _width(code))


def chunk_messages(chunk: bytes, topics: dict) -> list:
    """Topic, log time and bytes of each message of an unpacked MCAP chunk whose channel is in `topics`."""
    start: cython.p_char = chunk
    at: cython.Py_ssize_t = 0
    size: cython.ulonglong = 0
    stamp: cython.ulonglong = 0
    channel: cython.ushort = 0
    found = []
    while at + 9 <= len(chunk):  # a record is its kind, its size and its body
        memcpy(cython.address(size), start + at + 1, 8)
        if size > cython.cast(cython.ulonglong, len(chunk) - at - 9):
            raise ValueError("a record runs past the end of its chunk")
        if start[at] == 5 and size >= 22:
            memcpy(cython.address(channel), start + at + 9, 2)
            memcpy(cython.address(stamp), start + at + 15, 8)
            topic = topics.get(channel)
            if topic is not None:
                found.append((topic, stamp, start[at + 31 : at + 9 + size]))
        at += 9 + size
    return found
