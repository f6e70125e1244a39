"""Writes requirements.lock: the installed versions of what pyproject.toml needs, and nothing else that is installed."""

import re
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

# The extras `cpu` and `gpu` choose torch's build, which pins its own GPU libraries.
UNPINNED = re.compile(r"nvidia[-_]|cuda[-_]|(triton|pip|setuptools)$", re.IGNORECASE)


def needed(requirements: list[str]) -> dict[str, str]:
    versions, seen = {}, set()
    pending = [(text, "") for text in requirements]
    while pending:
        text, extra = pending.pop()
        requirement = Requirement(text)
        if UNPINNED.match(requirement.name) or (
            requirement.marker and not requirement.marker.evaluate({"extra": extra})
        ):
            continue
        package = distribution(requirement.name)
        versions[package.name] = package.version.partition("+")[0]
        for wanted in ("", *requirement.extras):
            if (package.name, wanted) not in seen:
                seen.add((package.name, wanted))
                pending += [(dependency, wanted) for dependency in package.requires or ()]
    return versions


if __name__ == "__main__":
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    versions = needed(project["dependencies"] + project["optional-dependencies"]["dev"])
    pins = [f"{name}=={versions[name]}" for name in sorted(versions, key=lambda name: name.lower().replace("_", "-"))]
    Path("requirements.lock").write_text("\n".join(["# Constraints for pip, written by `make lock`.", *pins, ""]))
