"""Output folders: results appear whole or not at all, and only our own files are ever replaced."""

from __future__ import annotations

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from robo_ml.errors import InputError

MARKER = ".robo-ml"  # lists what we wrote in the folder


@contextmanager
def results_folder(out: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A folder to write in, whose contents replace our earlier results in `out` if the block succeeds.

    Files that the user added to `out` stay. Replacing any of `inputs` is refused.
    """
    marker, draft = out / MARKER, out / ".unfinished"
    if out.exists() and not marker.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and robo-ml did not write it: give --out a new or empty folder")
    made = not out.exists()
    try:
        out.mkdir(parents=True, exist_ok=True)
        listing = marker.open("a+", encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write to {out} ({error.strerror}): give --out another folder") from None
    with listing:
        try:
            fcntl.flock(listing, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another robo-ml is writing to {out}: wait for it, or use another folder") from None
        names = marker.read_text("utf-8").splitlines()
        earlier = [entry for entry in out.iterdir() if entry.name in names]
        try:
            for source in inputs:
                if any(source.resolve().is_relative_to(entry.resolve()) for entry in earlier):
                    raise InputError(f"{source} would be replaced by the new results: give --out another folder")
            _remove(draft)
            draft.mkdir()
            yield draft
            _publish(draft, earlier, marker)
        finally:
            _remove(draft)
            if not marker.stat().st_size and list(out.iterdir()) == [marker]:
                marker.unlink()
                if made:
                    out.rmdir()


def _publish(draft: Path, earlier: list[Path], marker: Path) -> None:
    """summary.json goes first and comes last, so a folder that has one is complete."""
    out, fresh = draft.parent, sorted(draft.iterdir(), key=lambda entry: entry.name == "summary.json")
    for entry in fresh:
        if (target := out / entry.name).exists() and target not in earlier:
            raise InputError(f"{target} exists and robo-ml did not write it: move it, or give --out another folder")
    for entry in sorted(earlier, key=lambda entry: entry.name != "summary.json"):
        _remove(entry)
    marker.write_text("".join(f"{entry.name}\n" for entry in fresh), "utf-8")
    for entry in fresh:
        entry.rename(out / entry.name)


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
