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


@cython.final
@cython.cclass
class _Field:
    name: str
    typecode: str
    code: cython.Py_UCS4
    count: cython.Py_ssize_t
    width: cython.Py_ssize_t
    default: object
    kind = cython.declare(object)
    fields: list

    def __init__(self, name: str, code: str, count: int, inner: Any, default: object) -> None:
        self.name, self.typecode, self.code, self.count, self.default = name, code, code, count, default
        self.width = 8 if code in "dqQ" else 4 if code in "fiI" else 2 if code in "hH" else 1
        self.kind, self.fields = (inner[0], [_Field(*field) for field in inner[1]]) if inner else (None, [])


_LENGTH = cython.declare(_Field, _Field("", "I", SINGLE, None, 0))


@cython.final
@cython.cclass
class Decoder:
    _whole: _Field
    _other = cython.declare(object)
    _raw: bytes
    _at: cython.Py_ssize_t

    def __init__(self, layout: tuple, other: object) -> None:
        """`other` decodes what is not little-endian CDR."""
        self._whole, self._other = _Field("", MESSAGE, SINGLE, layout, None), other

    def decode(self, raw: bytes) -> object:
        """The message, with numeric lists as arrays. Raises ValueError if the bytes are not one."""
        if len(raw) > 1 and raw[1] != 1:
            return self._other(raw)
        self._raw, self._at = raw, 4
        message = self._message(self._whole)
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
    def _message(self, outer: _Field) -> Any:
        field: _Field
        count: cython.Py_ssize_t
        start: cython.Py_ssize_t
        message = outer.kind()
        for field in outer.fields:
            if field.count == -1:
                value = self._one(field)
            else:
                count = self._one(_LENGTH) if field.count == -2 else field.count
                if field.code in "sm?":
                    value = [self._one(field) for _ in range(count)]
                else:
                    start = self._take(count * field.width, field.width if count else 1)
                    value = array(field.typecode, self._raw[start : self._at])
            setattr(message, field.name, value)
        return message

    @cython.cfunc
    @cython.returns(object)
    def _one(self, field: _Field) -> Any:
        wide: cython.double = 0
        narrow: cython.float = 0
        whole: cython.ulonglong = 0
        code: cython.Py_UCS4 = field.code
        size: cython.Py_ssize_t = field.width
        source: cython.p_char = self._raw
        if code == "m":
            return self._message(field)
        if code == "s":
            size = self._one(_LENGTH)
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
    _whole: _Field
    _buffer: bytearray
    _at: cython.Py_ssize_t

    def __init__(self, layout: tuple) -> None:
        self._whole, self._buffer = _Field("", MESSAGE, SINGLE, layout, None), bytearray(b"\0\1\0\0")

    def encode(self, fields: object) -> bytes:
        """`fields` is a dict, in which what is left out takes its default, or a message."""
        self._at = 4
        self._message(self._whole, fields)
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
    def _message(self, outer: _Field, fields: Any) -> Any:
        field: _Field
        packed: bytes
        for field in outer.fields:
            value = (
                cython.cast(dict, fields).get(field.name, field.default)
                if type(fields) is dict
                else getattr(fields, field.name)
            )
            if field.count == -1:
                self._one(field, value)
                continue
            if field.count == -2:
                self._one(_LENGTH, len(value))
            elif len(value) != field.count:
                raise ValueError(f"{field.name} must have {field.count} items")
            if field.code in "sm?":
                for item in value:
                    self._one(field, item)
            elif len(value):
                packed = (
                    value.astype(field.typecode, copy=False)
                    if hasattr(value, "astype")
                    else array(field.typecode, value)
                ).tobytes()
                self._put(cython.cast(cython.p_char, packed), len(packed), field.width)

    @cython.cfunc
    @cython.returns(object)
    def _one(self, field: _Field, value: Any) -> Any:
        code: cython.Py_UCS4 = field.code
        wide: cython.double
        narrow: cython.float
        whole: cython.ulonglong
        text: bytes
        if code == "m":
            self._message(field, value)
        elif code == "s":
            text = value.encode("utf-8", "replace")
            self._one(_LENGTH, len(text) + 1)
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
            self._put(cython.address(whole), field.width, field.width)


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
