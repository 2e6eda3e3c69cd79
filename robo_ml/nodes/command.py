"""`robo-ml live`, which the executables for `ros2 run` call too."""

from __future__ import annotations

import signal
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import ExitStack
from typing import Any

from robo_ml.errors import InputError
from robo_ml.messages.catalogue import NAMES, wiring

SPIN = 0.25  # seconds that a request to stop may wait


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("nodes", nargs="*", metavar="NODE", help=f"any of {', '.join(NAMES)} (default: all)")
    parser.add_argument(
        "--ros-args", nargs=REMAINDER, default=[], help="such as --params-file FILE or -r scan:=front_scan"
    )


def run(args: Namespace) -> None:
    if unknown := [name for name in args.nodes if name not in NAMES]:
        raise InputError(f"there is no node '{unknown[0]}': choose from {', '.join(NAMES)}")
    stops: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):  # a second Ctrl-C must not interrupt the last save
        signal.signal(stop, lambda number, _: stops.append(number))

    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from robo_ml.nodes.node import PipelineNode

    try:
        rclpy.init(args=["robo-ml", "--ros-args", *args.ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS refused its arguments: {error}") from None
    with ExitStack() as cleanup:
        cleanup.callback(rclpy.try_shutdown)
        executor = new_executor()
        for name in dict.fromkeys(args.nodes or NAMES):
            node = PipelineNode(wiring(name))
            cleanup.callback(node.destroy_node)
            cleanup.callback(node.stop)
            node.start()
            executor.add_node(node)
            cleanup.callback(executor.remove_node, node)
        while not stops:
            executor.spin_once(SPIN)
        for stop in (signal.SIGINT, signal.SIGTERM):  # Python drops its handlers as it exits
            signal.signal(stop, signal.SIG_IGN)


def new_executor() -> Any:
    """The events executor costs half as much a message. Humble does not have it."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor

        return SingleThreadedExecutor()
    return EventsExecutor()
