"""Models by name: fetched and exported on first use, then loaded once a process."""

import hashlib
import shutil
import subprocess
import sys
import threading
from functools import lru_cache
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.utils.text import slugify
from filelock import FileLock

from search.inference.runtime import Encoder, Reranker
from search.messages import Problem
from search.messages import gettext_noop as _

Kind = Literal["encoder", "reranker"]

EXPORT_FORMAT = 1  # raise it when export.py or condense.py would write another model
_loading = threading.Lock()


def folder(kind: Kind, name: str) -> Path:
    digest = hashlib.sha256(f"{kind} {name} {EXPORT_FORMAT}".encode()).hexdigest()[:10]
    return Path(settings.WHETSTONE_MODELS) / f"{slugify(Path(name).name)[:60]}-{digest}"


def fetch(kind: Kind, name: str) -> Path:
    """The exported model's folder, which appears whole or not at all. Download progress goes to the terminal."""
    target = folder(kind, name)
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            _export(kind, name, target)
    return target


def is_fetched(encoder: str, reranker: str) -> bool:
    return folder("encoder", encoder).exists() and folder("reranker", reranker).exists()


def encoder(name: str) -> Encoder:
    path = fetch("encoder", name)
    with _loading:
        return _encoder(path)


def reranker(name: str) -> Reranker:
    path = fetch("reranker", name)
    with _loading:
        return _reranker(path)


_encoder = lru_cache(4)(Encoder)
_reranker = lru_cache(4)(Reranker)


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
