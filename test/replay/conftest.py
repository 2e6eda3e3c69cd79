from importlib.util import find_spec

import pytest


def pytest_pycollect_makemodule(module_path, parent):
    """A robot's ROS installation has no offline libraries, and `colcon test` must pass there."""
    return None if find_spec("rosbags") else NeedsRosbags.from_parent(parent, path=module_path)


class NeedsRosbags(pytest.Module):
    def collect(self):
        pytest.skip("rosbags is not installed")
