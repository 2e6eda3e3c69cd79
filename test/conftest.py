import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "GZ_IP": "127.0.0.1", "OPENBLAS_NUM_THREADS": "1"}
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"

if not any((ROOT / "robo_ml").rglob("*.so")):  # `colcon test` starts here, but built its copy elsewhere
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not DATA.is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return DATA
