"""`robo-ml name`: list the terrain clusters in a state folder, or name one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from robo_ml.errors import InputError
from robo_ml.perception.frames import Frames
from robo_ml.perception.store import StateStore, read_state
from robo_ml.perception.terrain.pipeline import TerrainPipeline
from robo_ml.perception.terrain.settings import TerrainSettings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--state", type=Path, required=True, metavar="DIR", help="a node's or a replay's state folder")
    parser.add_argument("cluster", type=int, nargs="?", help="its id in the report; leave out to list the clusters")
    parser.add_argument("name", nargs="*", help="the name; '' takes the name away")


def run(args: Namespace) -> None:
    if args.cluster is not None and not args.name:
        raise InputError(f"give the name too: robo-ml name --state {args.state} {args.cluster} gravel")
    store = StateStore(args.state.expanduser(), "terrain", read_only=args.cluster is None)
    if not store.current.is_file():
        raise InputError(f"there is no {store.current}: replay a bag with --state first, or give a node's state folder")
    with store:
        pipeline = TerrainPipeline(TerrainSettings(), Frames())
        try:  # not `store.load`: the save before this one may number its clusters in another way
            pipeline.restore(read_state(store.current))
        except Exception as error:  # a damaged file fails in many ways
            raise InputError(f"{store.current} cannot be used ({error}): replay with --state to recover") from None
        if args.cluster is not None:
            pipeline.name(args.cluster, " ".join(args.name))
            store.save(pipeline)
    for cluster in pipeline.surfaces.ids:
        print(f"{cluster:3}  {pipeline.surfaces.names.get(cluster) or '(no name)'}")
