"""Models by name: fetched and exported on first use, then loaded once a process."""

import hashlib
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify
from filelock import FileLock

from search.inference.runtime import Encoder, Reranker
from search.inference.served import ServedEncoder, is_served
from search.messages import Problem
from search.messages import gettext_noop as _

Kind = Literal["encoder", "reranker", "adapter"]

EXPORT_FORMAT = 1  # raise it when export.py or condense.py would write another model
TRAINED = "trained:"  # starts the name of a model that was trained here
_STORED = "models"
_loading = threading.Lock()


def folder(kind: Kind, name: str) -> Path:
    digest = hashlib.sha256(f"{kind} {name} {EXPORT_FORMAT}".encode()).hexdigest()[:10]
    return Path(settings.WHETSTONE_MODELS) / f"{slugify(Path(name).name)[:60]}-{digest}"


def fetch(kind: Kind, name: str) -> Path:
    """The exported model's folder, which appears whole or not at all. Download progress goes to the terminal."""
    target = folder(kind, name)
    if target.exists() or (kind == "encoder" and is_served(name)):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            _unpack(name, target) if name.startswith(TRAINED) else _export(kind, name, target)
    return target


def keep(name: str, exported: Path) -> None:
    """Put a model that was trained here into the storage, from which every process fetches it by its name."""
    with Path(shutil.make_archive(str(exported), "zip", exported)).open("rb") as packed:
        default_storage.save(_stored(name), File(packed))


def kept() -> list[str]:
    files = default_storage.listdir(_STORED)[1] if default_storage.exists(_STORED) else []
    return [TRAINED + file.removesuffix(".zip") for file in files]


def discard(name: str) -> None:
    default_storage.delete(_stored(name))
    for kind in get_args(Kind):
        shutil.rmtree(folder(kind, name), ignore_errors=True)
        folder(kind, name).with_suffix(".lock").unlink(missing_ok=True)


def is_fetched(encoder: str, reranker: str) -> bool:
    return (is_served(encoder) or folder("encoder", encoder).exists()) and folder("reranker", reranker).exists()


def encoder(name: str) -> Encoder:
    if is_served(name):
        return ServedEncoder(name)
    path = fetch("encoder", name)
    with _loading:
        return _encoder(path)


def reranker(name: str) -> Reranker:
    path = fetch("reranker", name)
    with _loading:
        return _reranker(path)


def adapter(name: str) -> Path | None:
    return fetch("adapter", name) if name else None


_encoder = lru_cache(4)(Encoder)
_reranker = lru_cache(4)(Reranker)


def _stored(name: str) -> str:
    return f"{_STORED}/{slugify(name.removeprefix(TRAINED))}.zip"


def _unpack(name: str, target: Path) -> None:
    partial = target.with_suffix(".partial")
    try:
        with default_storage.open(_stored(name)) as packed:
            zipfile.ZipFile(packed).extractall(partial)
    except (OSError, zipfile.BadZipFile):
        raise Problem(_("A trained model's file is missing or damaged. Roll back on the Training tab.")) from None
    partial.rename(target)


def _export(kind: Kind, name: str, target: Path) -> None:
    print(f"Fetching and preparing the model {name} (first use only)…", file=sys.stderr, flush=True)
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command = [sys.executable, "-P", "-m", "search.inference.export", kind, name, str(partial)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True)
    if done.returncode:
        shutil.rmtree(partial, ignore_errors=True)
        raise Problem(
            _(
                "The model %(name)s could not be fetched (%(cause)s). Check its name and the connection to "
                "huggingface.co, or set HF_ENDPOINT to a mirror, then try again."
            ),
            name=name,
            cause=done.stdout.strip().rpartition("\n")[2] or f"exit status {done.returncode}",
        )
    partial.rename(target)
