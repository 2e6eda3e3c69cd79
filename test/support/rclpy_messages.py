"""From a message's fields to an rclpy message, with none of our own serialization."""

import re
from array import array

import numpy as np

from robo_ml.nodes.convert import message_class


def fill(message, fields):
    for name, value in fields.items():
        kind = type(value)
        if kind is dict:
            fill(getattr(message, name), value)
            continue
        if kind is np.ndarray and isinstance(blank := getattr(message, name), array):
            value = array(blank.typecode, value.astype(blank.typecode, copy=False).tobytes())
        elif kind is list and value and type(value[0]) is dict:
            item_class = message_class(re.findall(r"\w+/\w+", message.get_fields_and_field_types()[name])[0])
            value = [fill(item_class(), item) for item in value]
        elif kind is int and type(getattr(message, name)) is bytes:
            value = bytes([value])
        setattr(message, name, value)
    return message
