import doctest
import re
import runpy
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import robo_ml
from robo_ml.messages.catalogue import NAMES, wiring
from robo_ml.perception.frames import Frames
from robo_ml.perception.statefile import read_state

ROOT = Path(__file__).resolve().parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "robo_ml").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", NAMES)
def test_state_of_format_1_opens_whole(name):
    saved = read_state(ROOT / "test/fixtures/state-1" / f"{name}.npz")
    pipeline = wiring(name).pipeline(wiring(name).settings(), Frames())
    pipeline.restore(saved)
    np.testing.assert_equal(pipeline.state(), saved)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings_run(name):
    if ".offline" in name:
        pytest.importorskip("sklearn")
    outcome = doctest.testmod(import_module(name))
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text("utf-8") == runpy.run_path(ROOT / "docs/settings.py")["page"]()


def test_the_version_is_the_same_everywhere():
    assert all(robo_ml.__version__ in (ROOT / name).read_text() for name in ("setup.py", "package.xml", "CHANGELOG.md"))


def test_links_in_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )
