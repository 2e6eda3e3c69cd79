"""Build robo_ml with pip or colcon. Every *_loops.py file is compiled by Cython."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CHECKED = os.environ.get("ROBO_ML_BOUNDS_CHECKS") == "1"
OFFLINE = ["jinja2", "matplotlib>=3.6", "lz4", "mcap>=1.2", "pillow", "rosbags>=0.11,<0.12", "tqdm", "zstandard"]


def shared(folder: str) -> list[tuple[str, list[str]]]:
    """Install a folder's files under share/robo_ml, where ROS looks for them."""
    files = (p for p in sorted(Path(folder).rglob("*")) if p.is_file() and "__pycache__" not in p.parts)
    return [(f"share/robo_ml/{p.parent}", [str(p)]) for p in files]


loops = [
    Extension(
        ".".join(path.with_suffix("").parts),
        [str(path)],
        extra_compile_args=["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"],
    )
    for path in sorted(Path("robo_ml").rglob("*_loops.py"))
]

setup(
    name="robo_ml",
    version="0.1.0",
    description="A robot learns obstacles, terrain and doors from its laser and its sense of touch while it drives",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["robo_ml", "robo_ml.*"]),
    package_data={"": ["*.html", "*.json", "*.pxd", "py.typed"]},
    ext_modules=cythonize(
        loops,
        quiet=True,  # colcon parses this script's output
        build_dir="build/checked" if CHECKED else "build/unchecked",
        compiler_directives={"language_level": 3, "boundscheck": CHECKED, "wraparound": False, "cdivision": True},
    ),
    options={"build_ext": {"parallel": min(os.cpu_count() or 1, 4)}},  # each compiler takes about 150 MB
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/robo_ml"]),
        ("share/robo_ml", ["package.xml"]),
        ("lib/robo_ml", sorted(map(str, Path("scripts").glob("*")))),
        *shared("launch"),
        *shared("config"),
        *shared("resource/gazebo"),
    ],
    install_requires=["numpy>=1.21", "pyyaml", *OFFLINE],
    extras_require={
        "all": [
            "dask[distributed]",
            "efficient-apriori",
            "pyagrum>=2",
            "python-dateutil",
            "scikit-learn>=1.6",
            "scipy",
        ],
        "torch": ["torch>=2.2"],
        "test": ["hypothesis", "minisom", "pytest"],
        "benchmarks": ["minisom", "psutil", "river"],
    },
    entry_points={"console_scripts": ["robo-ml = robo_ml.cli:main"]},
    zip_safe=False,
)
