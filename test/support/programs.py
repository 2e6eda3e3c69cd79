"""Programs that run beside a test."""

import os
import signal
import subprocess
import time
from contextlib import suppress


class Program:
    """A process group with its output in `log`. Nothing of it outlives the `with` block."""

    def __init__(self, command, log, env):
        self._log = log
        with log.open("w") as out:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.STDOUT,
                env=env | {"PYTHONUNBUFFERED": "1"},
                cwd=log.parent,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, text, times=1, seconds=60):
        give_up = time.monotonic() + seconds
        while self.output.count(text) < times:
            assert self.process.poll() is None, f"ended before {text!r}:\n{self.output}"
            assert time.monotonic() < give_up, f"never said {text!r}:\n{self.output}"
            time.sleep(0.1)

    def interrupt(self):
        """Send SIGINT and return the exit code."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(self.process.pid, signal.SIGINT)
            self.process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def private_environment(folder):
    """Keeps a test's ROS and Gazebo traffic, logs and learned state apart from any other's."""
    number = os.getpid()
    return os.environ | {
        "ROS_HOME": str(folder),
        "ROS_DOMAIN_ID": str(1 + number % 100),
        "GZ_PARTITION": f"test{number}",
    }
