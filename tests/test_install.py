"""`make` chooses torch's build. A local index stands in for PyPI, and a local page of links for PyTorch's."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import threading
import tomllib
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
(TORCH,) = (each for each in PROJECT["dependencies"] if each.startswith("torch=="))
VERSION = TORCH.removeprefix("torch==")
BACKEND = """import shutil
def build_editable(folder, *_, **__): return shutil.copy("whetstone-1-py3-none-any.whl", folder).rpartition("/")[2]
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere torch has one build")


def write_wheel(folder, name, version, metadata=(), files=()):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    members = dict.fromkeys(files, "") | {
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    members[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*members, f"{info}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in members.items():
            wheel.writestr(path, text)


@pytest.fixture
def hosts(tmp_path):
    """Their address, and the paths that were asked for."""
    served, asked = tmp_path / "hosts", []
    write_wheel(
        served / "pypi/torch", "torch", VERSION, ["Requires-Dist: nvidia-cublas"], ["torch/lib/libtorch_cuda.so"]
    )
    write_wheel(served / "pypi/nvidia-cublas", "nvidia_cublas", "1")
    write_wheel(served / "pytorch", "torch", f"{VERSION}+cpu")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def make(tmp_path, hosts):
    """In a checkout with the real Makefile, installer and extras, whose only dependency is torch."""
    checkout, extras = tmp_path / "checkout", {name: PROJECT["optional-dependencies"][name] for name in ("cpu", "gpu")}
    metadata = [f"Requires-Dist: {TORCH}"]
    for name, (requirement,) in extras.items():
        metadata += [f"Provides-Extra: {name}", f"Requires-Dist: {requirement.partition(';')[0]}; extra == '{name}'"]
    write_wheel(checkout, "whetstone", "1", metadata)
    shutil.copytree(ROOT / ".ci", checkout / ".ci")
    for name in ("Makefile", "requirements.lock"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "backend.py").write_text(BACKEND)
    (checkout / "pyproject.toml").write_text(
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
        "[project.optional-dependencies]\n" + "".join(f"{name} = {value!r}\n" for name, value in extras.items())
    )
    url, _ = hosts
    env = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1", "PIP_COMPILE": "0"}

    def make(*words):
        command = ["make", "install", f"PYTHON={sys.executable}", f"TORCH_LINKS={url}/pytorch/", *words]
        done = subprocess.run(
            command, cwd=checkout, env=env | {"PIP_INDEX_URL": f"{url}/pypi"}, capture_output=True, text=True
        )
        return done, [path.stem for path in checkout.glob(".venv/lib/*/site-packages/torch-*")]

    return make


@pytest.mark.slow
def test_nothing_of_nvidias_is_fetched_until_a_gpu_is_asked_for(make, hosts, tmp_path):
    url, asked = hosts
    done, installed = make(f"TORCH_LINKS={url}/blocked/")
    assert done.returncode and not installed
    assert "Could not install torch's CPU build" in done.stderr and f"{url}/blocked/" in done.stderr

    done, installed = make()
    assert (done.returncode, installed) == (0, [f"torch-{VERSION}+cpu"])
    assert {path for path in asked if path.startswith("/pypi/")} == {"/pypi/torch/"}

    assert make("TORCH=gpu")[1] == [f"torch-{VERSION}"]
    assert any("nvidia_cublas" in path for path in asked)
    (tmp_path / "checkout/requirements.lock").touch()  # as an upgrade does
    done, installed = make()
    assert (done.returncode, installed) == (0, [f"torch-{VERSION}"])


def test_the_manuals_pip_command_names_the_pinned_cpu_build():
    (command,) = re.findall(r"^    \S*pip install .*", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
    assert f" {TORCH}+cpu " in command


def test_a_python_that_is_too_new_is_refused_with_the_cause(make, tmp_path):
    python = tmp_path / "python3.15"
    python.write_text(f"#!{sys.executable}\nimport sys\nsys.version_info = (3, 15, 0)\nexec(sys.argv[2])")
    python.chmod(0o755)
    done, _ = make(f"PYTHON={python}")
    assert done.returncode and "no wheels" in done.stderr


def test_progress_names_the_large_downloads_with_a_running_total():
    report = [
        "Collecting numpy",
        "  Downloading numpy-2.4.6-cp311-cp311-manylinux_2_28_x86_64.whl.metadata (6.6 kB)",
        "Downloading six-1.17.0-py2.py3-none-any.whl (900 kB)",
        "  Using cached https://mirror.example/numpy-2.4.6-cp311-cp311-manylinux_2_28_x86_64.whl (16.9 MB)",
        "Installing collected packages: six, numpy",
    ]
    summary = runpy.run_path(str(ROOT / ".ci/install.py"))["summarize"](report)
    assert [" ".join(line.split()) for line in summary] == ["numpy 17 MB, 18 MB so far", "Unpacking..."]
