import re
from pathlib import Path

from setuptools import find_packages, setup

EXTRAS = {
    "minigrid": ["minigrid>=3.0"],
    # Pinned: we use nes-py's private methods, and stable-retro 1.0.1 conflicts with its pyglet.
    "mario": ["gym-super-mario-bros==7.4.0", "nes-py==8.2.1", "stable-retro==1.0.0"],
    "dask": ["distributed>=2024.1"],
}
EXTRAS["test"] = [*EXTRAS["minigrid"], *EXTRAS["mario"], *EXTRAS["dask"]]
EXTRAS["test"] += ["pytest", "pytest-xdist", "hypothesis", "psutil"]
EXTRAS["dev"] = [*EXTRAS["test"], "ruff", "mypy", "import-linter"]

setup(
    name="scme_tf",
    version=re.findall(r'__version__ = "(.*)"', Path("scme_tf/__init__.py").read_text())[0],
    description="Curiosity-driven exploration for TF-Agents",
    python_requires=">=3.10,<3.12",  # TF-Agents pins a pygame without wheels for later versions.
    packages=[*find_packages(include=["scme_tf*"]), "scme_tf.configs", "scme_tf.launchers"],
    package_dir={"scme_tf": "scme_tf", "scme_tf.configs": "gin", "scme_tf.launchers": "launchers"},
    package_data={
        "scme_tf": ["py.typed"],
        "scme_tf.configs": ["*.gin", "*/*.gin"],
        "scme_tf.dialogue": ["domains/*"],
        "scme_tf.experiments": ["*.html"],
    },
    install_requires=[
        "tensorflow>=2.19,<2.22",  # 2.22 crashes in tf.numpy_function under NumPy 1.
        "tf-keras>=2.19,<2.22",
        "tensorboard",
        "tf-agents==0.19.0",
        "tensorflow-probability",
        "numpy<2",  # TF-Agents' networks fail under NumPy 2.
        "gymnasium>=1.0",
        "absl-py",
        "gin-config",
        "matplotlib>=3.6",
        "pillow>=9.1",
        "scipy>=1.11",
        "scikit-learn",
        "threadpoolctl",
        "jinja2",
        "imageio",
        "imageio-ffmpeg",
        "tqdm",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": [
            f"scme-{name}=scme_tf.launchers.{name}:run"
            for name in ("train", "evaluate", "export", "sweep", "report")
        ]
    },
)
