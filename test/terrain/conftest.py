import pytest
from support.floors import THREE, Robot


@pytest.fixture(scope="session")
def learned():
    """The state after two tours of three floors, and the floors' ids."""
    robot = Robot().tour(THREE * 2)
    ids = robot.ids()
    return robot.pipeline.state(), ids
