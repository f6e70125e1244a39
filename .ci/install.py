"""Installs the checkout for make, with sizes and progress. Takes extras, of which the first is `cpu` or `gpu`."""

import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
LOG = Path(sys.prefix) / "pip.log"
# PyPI's torch for Linux is the CUDA build. A page of links, unlike an extra index, can supply nothing but torch.
TORCH_LINKS = os.environ.get("TORCH_LINKS", "https://download.pytorch.org/whl/cpu/torch/")
SIZES = {"cpu": "520 MB", "gpu": "3 GB"}
_FETCHED = re.compile(r"\s*(?:Downloading|Using cached) (?:\S*/)?([\w.]+)-\S+\.whl \(([\d.]+) ([kMG])B\)")
_MEGABYTES = {"k": 0.001, "M": 1, "G": 1000}


def install_torch(build: str) -> bool:
    """First and alone, so that no other build can be chosen. A mirror that pip already knows comes before PyTorch's."""
    (requirement,) = tomllib.loads(Path("pyproject.toml").read_text())["project"]["optional-dependencies"][build]
    command = [*PIP, "--no-deps", requirement]
    with LOG.open("w") as log:
        if subprocess.call(command, stderr=log) == 0:
            return True
        links = ["--no-index", "--find-links", TORCH_LINKS, "--retries", "2", "--timeout", "30"]
        return build == "cpu" and subprocess.call([*command, *links], stderr=log) == 0


def install_project(extras: list[str]) -> bool:
    command = [*PIP, "--progress-bar", "off", "--constraint", "requirements.lock", "-e", f".[{','.join(extras)}]"]
    with LOG.open("w") as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as pip:
        for line in summarize(pip.stdout or ()):
            print(line, flush=True)
    return pip.returncode == 0


def summarize(report: Iterable[str]) -> Iterator[str]:
    """Of pip's hundreds of lines, one for each large download, with the running total."""
    total = 0.0
    for line in report:
        if fetched := _FETCHED.match(line):
            size = float(fetched[2]) * _MEGABYTES[fetched[3]]
            total += size
            if size >= 1:
                yield f"  {fetched[1]:<26}{size:4.0f} MB, {total:.0f} MB so far"
        elif line.startswith("Installing collected"):
            yield "Unpacking..."


def fail(advice: str) -> None:
    sys.exit("\n".join([*(line[:300] for line in LOG.read_text().splitlines()[-8:]), advice]))


def main(build: str, *extras: str) -> None:
    print(f"Installing the Python packages into .venv, torch first (about {SIZES[build]}, once)...", flush=True)
    if not install_torch(build):
        fail(
            f"Could not install torch's {build.upper()} build, and no other was fetched. It needs Linux with glibc "
            "2.28 or later, or Apple Silicon. Check the network and free disk space."
            + (f" If {TORCH_LINKS} is out of reach, name a mirror: make run TORCH_LINKS=URL" if build == "cpu" else "")
        )
    if not install_project([build, *extras]):
        fail(f"pip failed (see {LOG}). Check the network and free disk space, then run make again.")


if __name__ == "__main__":
    main(*sys.argv[1:])
