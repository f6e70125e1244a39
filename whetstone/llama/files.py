"""A model's GGUF file: where it comes from, what it costs, and its copy in the home."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from search.messages import Problem
from search.messages import gettext_noop as _

# Qwen3 is trained on English and Chinese alike, is under Apache 2.0, and at this size fits a laptop with 8 GB.
DEFAULT = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"
DEFAULT_BYTES = 2_497_280_256
PROGRAM_BYTES = 200_000_000  # llama.cpp and its libraries, for a processor

Progress = Callable[[int], None]  # the bytes so far

_MAGIC = b"GGUF"
_LONGEST_NAME = 200
_MEMORY_FOR_A_BYTE, _MEMORY_BESIDES = 1.5, 300e6  # with its context, roughly


@dataclass(frozen=True)
class ModelFile:
    name: str  # OWNER/REPOSITORY/FILE on Hugging Face, or a whole path on this machine
    size: int

    @classmethod
    def named(cls, typed: str) -> "ModelFile":
        """Raises Problem."""
        name = typed.strip().removeprefix("https://huggingface.co/").partition("?")[0]
        if (path := Path(name).expanduser()).is_file():
            name = str(path.resolve())
        elif not path.is_absolute():
            name = name.replace("/blob/main/", "/").replace("/resolve/main/", "/")
        if not name.lower().endswith(".gguf") or name.count("/") < (1 if path.is_file() else 2):
            raise Problem(_("Name a .gguf file: OWNER/REPOSITORY/FILE.gguf on Hugging Face, or its path."))
        if len(name) > _LONGEST_NAME:
            raise Problem(_("The model's name may have at most %(most)s characters."), most=_LONGEST_NAME)
        if not Path(name).is_absolute():
            return cls(name, _remote_size(name))
        if not Path(name).is_file():
            raise Problem(_("There is no file %(path)s."), path=name)
        return cls(name, Path(name).stat().st_size)

    @property
    def memory(self) -> int:
        return round(_MEMORY_FOR_A_BYTE * self.size + _MEMORY_BESIDES)

    def fetch(self, folder: Path, progress: Progress) -> None:
        """It appears whole or not at all. Raises Problem."""
        target, incoming = stored_path(folder, self.name), folder / "incoming"
        if target.exists() and target.stat().st_size == self.size:
            return
        if shutil.disk_usage(folder).free < self.size:
            raise Problem(_("The disk lacks the %(size)s that the model needs."), size=in_words(self.size))
        incoming.mkdir(exist_ok=True)
        is_local = Path(self.name).is_absolute()
        arrived = Path(shutil.copy(self.name, incoming)) if is_local else _download(self.name, incoming, progress)
        with arrived.open("rb") as file:
            is_gguf = file.read(len(_MAGIC)) == _MAGIC
        if is_gguf:
            arrived.chmod(0o644)  # the folder is private, and under root the server runs as another user
            arrived.replace(target)
        shutil.rmtree(incoming)
        if not is_gguf:
            raise Problem(_("%(name)s is not a GGUF file."), name=self.name)


def stored_path(folder: Path, name: str) -> Path:
    return folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.gguf"


def in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _on_hub(name: str) -> tuple[str, str]:
    owner, repository, file = name.split("/", 2)
    return f"{owner}/{repository}", file


def _remote_size(name: str) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        return get_hf_file_metadata(hf_hub_url(*_on_hub(name))).size or 0
    except Exception as error:  # the hub's errors, and those of its HTTP library
        raise _unfetched(name, error) from None


def _download(name: str, folder: Path, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, *_arguments: Any, initial: int = 0, **_options: Any) -> None:
            super().__init__(disable=True, initial=initial)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n))

    try:
        return Path(hf_hub_download(*_on_hub(name), local_dir=folder, tqdm_class=Reporting))
    except Exception as error:  # likewise
        raise _unfetched(name, error) from None


def _unfetched(name: str, error: Exception) -> Problem:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return Problem(
        _(
            "The model %(name)s could not be fetched (%(cause)s). Check its name and the connection to "
            "huggingface.co, or set HF_ENDPOINT to a mirror, then try again."
        ),
        name=name,
        cause=f"HTTP {status}" if status else type(error).__name__,
    )
