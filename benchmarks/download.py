"""What the first start downloads, by the sizes of the files: python -m benchmarks.download

pip resolves the packages as `make run` does. Then `whetstone up` starts with no programs and no models, and answers
from the manual. The entailment model, which follows the first search of one's own documents, is reported apart.
Indexes and package metadata are not counted.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx

from benchmarks.installation import PROGRAMS, Checks, Installation, eventually, installation

ROOT = Path(__file__).parents[1]
LIMIT = 900  # MB
TORCH_LINKS = "https://download.pytorch.org/whl/cpu/torch/"


def package_sizes(*options: str) -> dict[str, float]:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
    command += ["--constraint", "requirements.lock", *options]
    done = subprocess.run(
        command, cwd=ROOT, env={"PIP_FIND_LINKS": TORCH_LINKS, **os.environ}, stdout=subprocess.PIPE, check=True
    )
    return {
        package["metadata"]["name"]: file_size(package["download_info"]["url"])
        for package in json.loads(done.stdout)["install"]
        if "archive_info" in package["download_info"]
    }


def file_size(url: str) -> float:
    if url.startswith("file:"):
        return Path(url2pathname(urlsplit(url).path)).stat().st_size / 1e6
    with httpx.stream("GET", url, follow_redirects=True, timeout=120) as reply:
        return int(reply.raise_for_status().headers["Content-Length"]) / 1e6


def program_sizes(folder: Path) -> dict[str, float]:
    records = (json.loads(path.read_text()) for path in folder.glob("conda/conda-meta/*.json"))
    return {record["name"]: record["size"] / 1e6 for record in records}


def model_sizes(hub: Path) -> dict[str, float]:
    sizes = {}
    for model in hub.glob("models--*"):
        files = (path for path in (model / "snapshots").rglob("*") if path.is_file())
        sizes[model.name.removeprefix("models--").replace("--", "/")] = sum(path.stat().st_size for path in files) / 1e6
    return sizes


def report(what: str, sizes: dict[str, float]) -> float:
    largest = ", ".join(f"{name} {sizes[name]:.0f}" for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:4])
    print(f"{what:<10}{len(sizes):4}{sum(sizes.values()):6.0f} MB  {largest}", flush=True)
    return sum(sizes.values())


def start_afresh(site: Installation, tiny: bool) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
    """The programs, the first start's models, and those that come later."""
    hub, models = site.root / "hub", site.root / "models"
    programs = PROGRAMS if tiny else site.root / "programs"
    site.settings |= {"HF_HUB_CACHE": str(hub), "WHETSTONE_PROGRAMS": str(programs), "WHETSTONE_PREFETCH": "0"}
    if not tiny:
        site.settings["WHETSTONE_MODELS"] = str(models)
    api = site.api("owner", site.up())
    if tiny:
        return program_sizes(programs), model_sizes(hub), {}
    api.settle("manual", 900)
    api.ask("manual", "How do I add documents?")
    first, exported = model_sizes(hub), len([*models.glob("*/model.json")])

    api.post("collections/", {"slug": "notes"})
    api.post("collections/notes/documents/", [{"source": "printer", "text": "The printer is on the second floor."}])
    api.settle("notes")
    api.ask("notes", "Where is the printer?")
    eventually(lambda: len([path for path in models.iterdir() if not path.suffix]) > exported, "a model", 1800)
    return program_sizes(programs), first, {name: size for name, size in model_sizes(hub).items() if name not in first}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="one package, and the programs and models at hand")
    tiny, checks = parser.parse_args().tiny, Checks()
    packages = package_sizes("filelock" if tiny else ".[cpu]")
    total = report("Packages", packages)
    with installation() as site:
        programs, models, later = start_afresh(site, tiny)
    total += report("Programs", programs) + report("Models", models)
    with_later = total + report("Later", later)
    for_gpus = [name for name in packages if name.lower().startswith(("nvidia", "cuda", "triton"))]
    checks.same("no package is for a GPU", for_gpus, [])
    checks.that(f"the first start is under {LIMIT} MB", total < LIMIT, f"{total:.0f}; with the later, {with_later:.0f}")
    checks.exit()


if __name__ == "__main__":
    main()
