import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "GZ_IP": "127.0.0.1", "OPENBLAS_NUM_THREADS": "1"}
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not DATA.is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return DATA
