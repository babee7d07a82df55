import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "egg_anaphora/version.py").read_text())[0]

setup(
    name="egg_anaphora",
    version=VERSION,
    description="Does anaphora emerge between neural agents? A game for EGG, and a test.",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10",
    classifiers=[f"Programming Language :: Python :: 3.{minor}" for minor in range(10, 14)],
    packages=[*find_packages(include=["egg_anaphora*"]), "egg_anaphora.zoo_configs"],
    package_dir={"egg_anaphora.zoo_configs": "zoo_configs"},
    package_data={
        "": ["*.csv", "*.json", "*.jinja", "*.mplstyle", "*templates/*", "static/*", "py.typed"],
    },
    # EGG is optional and in no registry. PyPI's "egg" is something else: never list it here.
    install_requires=[
        "torch>=2.6,<3",
        "numpy>=1.26",
        "scipy>=1.11.1",
        "chardet>=7.4.1",  # up to 7.3, UTF-16 keeps its byte order mark
        "conllu>=6",
        "filelock>=3.30",
        "flask>=3.1",
        "jinja2>=3.1.2",
        "matplotlib>=3.8",
        "openpyxl>=3.1",
        "pandas>=2.2",
        "rapidfuzz>=3.8",
        "rich>=13",
        "scikit-learn>=1.4",
        "submitit>=1.5.4",
        "typing-extensions>=4.10",
        "tensorboard>=2.21",  # 2.20 needs pkg_resources, which setuptools has dropped
    ],
    extras_require={
        "test": [
            "hypothesis",
            "ipykernel",
            "markdown-it-py",
            "mypy",
            "nbclient",
            "playwright",
            "pytest",
            "pytest-xdist",
            "ruff",
        ]
    },
)
