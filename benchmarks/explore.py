"""`robo-ml explore` on ten minutes and on ten hours of the demo's drive: `python -m benchmarks explore`."""

import os
import shutil
import tempfile
from itertools import islice
from pathlib import Path

from robo_ml.demo.tour import CONTACT, IMU, ODOM, Tour
from robo_ml.demo_command import record

MINUTES, COPIES = 10, 60


def write_drive(path, topics=()):
    moments = islice(Tour(), round(60 * MINUTES * Tour().lidar.rate))
    kept = (m._replace(messages=[each for each in m.messages if not topics or each[1] in topics]) for m in moments)
    for _ in record(kept, path):
        pass
    return path


def measure(work, bags, out):
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    process = os.posix_spawnp("robo-ml", ["robo-ml", "explore", bags, "--out", out], os.environ, file_actions=quiet)
    _, failed, usage = os.wait4(process, 0)
    if failed:
        raise SystemExit("explore failed")
    cpu, peak, page = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, (out / "report.html").stat().st_size
    return f"Explore, {work}: {cpu:.0f} s of CPU, {peak:.0f} MB, report {page / 1e6:.1f} MB"


def rows():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield measure("10 minutes, every sensor", write_drive(scratch / "all"), scratch / "out")
        felt = write_drive(scratch / "felt", (IMU, ODOM, CONTACT))
        yield measure("10 minutes, IMU, odometry and bumper", felt, scratch / "out")
        for copy in range(COPIES):
            shutil.copytree(felt, scratch / "many" / str(copy), copy_function=os.link)
        yield measure(f"10 hours: that bag {COPIES} times", scratch / "many", scratch / "out")
