"""Model store: models by name, fetched and exported on first use, then loaded once a process."""

import hashlib
import json
import logging
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify
from filelock import FileLock

from search.inference.colbert import ColbertEncoder
from search.inference.encoder import Encoder
from search.inference.remote_encoder import RemoteEncoder, is_remote
from search.inference.runtime import MISMATCH_STATUS, EntailmentModel, OnnxEncoder, Reranker
from search.messages import Problem
from search.messages import gettext_noop as _

log = logging.getLogger(__name__)

Kind = Literal["encoder", "reranker", "nli", "colbert", "adapter"]

EXPORT_FORMAT = 2  # raise it when export.py or token_merging.py would write another model
TRAINED = "trained:"  # starts the name of a model that was trained here
# Ends an index's name for an encoder whose vectors changed with format 2, so that those of the two formats never meet.
REVISED = "#2"
_STORED = "models"
# Format 1 exported these rightly, so an upgrade needs no network for them.
_SAME_IN_FORMAT_1 = (
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
)
# The default models' downloads.
MEGABYTES = {
    "sentence-transformers/all-MiniLM-L6-v2": 92,
    "cross-encoder/ms-marco-MiniLM-L6-v2": 92,
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": 378,
    "ibm-granite/granite-embedding-107m-multilingual": 228,
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": 493,
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": 574,
}
# Set in a web process, whose searches go on without the entailment model while it is fetched.
serving_requests = threading.Event()
_loading = threading.Lock()


class Refused(Problem):
    """The model's export does not agree with its original."""


def folder(kind: Kind, name: str, export_format: int = EXPORT_FORMAT) -> Path:
    name = unrevised(name)
    if name in _SAME_IN_FORMAT_1 or name.startswith(TRAINED):  # a trained model is stored as it was exported
        export_format = 1
    digest = hashlib.sha256(f"{kind} {name} {export_format}".encode()).hexdigest()[:10]
    return Path(settings.WHETSTONE_MODELS) / f"{slugify(Path(name).name)[:60]}-{digest}"


def fetch(kind: Kind, name: str) -> Path:
    """The exported model's folder. A stale export serves until `renew` has replaced it."""
    return folder(kind, name, 1) if is_stale(kind, name) else renew(kind, name)


def renew(kind: Kind, name: str) -> Path:
    """The folder of today's export, which appears whole or not at all. Download progress goes to the terminal."""
    target = folder(kind, name)
    if target.exists() or (kind == "encoder" and is_remote(name)):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if target.exists():
            return target
        if name.startswith(TRAINED):
            _unpack(name, target)
        else:
            _export(kind, unrevised(name), target)
        if (stale := folder(kind, name, 1)) != target:
            shutil.rmtree(stale, ignore_errors=True)
    return target


def is_stale(kind: Kind, name: str) -> bool:
    """Whether this machine has only an export of format 1, which was never compared with its original."""
    return not folder(kind, name).exists() and folder(kind, name, 1).exists()


def revised(name: str) -> str:
    """An index's name for the encoder. Until that is exported, it is the name as given."""
    facts = folder("encoder", name) / "model.json"
    if name.startswith(TRAINED) or not facts.exists():
        return name
    return unrevised(name) + (REVISED if json.loads(facts.read_text(encoding="utf-8")).get("revised") else "")


def unrevised(name: str) -> str:
    return name.removesuffix(REVISED)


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


def is_fetched(encoder: str, reranker: str, colbert: str = "") -> bool:
    if colbert and not folder("colbert", colbert).exists():
        return False
    return (is_remote(encoder) or folder("encoder", encoder).exists()) and folder("reranker", reranker).exists()


def encoder(name: str) -> Encoder:
    if is_remote(name):
        return RemoteEncoder(name)
    path = fetch("encoder", name)
    with _loading:
        return _encoder(path)


def reranker(name: str) -> Reranker:
    path = fetch("reranker", name)
    with _loading:
        return _reranker(path)


@cache
def fetch_entailment(name: str) -> Path | None:
    """Search works without this model, so a process that fails to fetch it says so once and goes on."""
    try:
        return fetch("nli", name)
    except Problem as problem:
        log.warning("Until the next start, fixes and citations are judged by words alone. %s", problem)
        return None


def request_entailment(name: str) -> bool:
    """Returns whether to use the model now. If a web process lacks it, it starts fetching it in the background."""
    if settings.WHETSTONE_PREFETCH or not serving_requests.is_set() or folder("nli", name).exists():
        return True
    _fetch_in_background(name)
    return False


@cache
def _fetch_in_background(name: str) -> None:
    threading.Thread(target=fetch_entailment, args=[name], daemon=True).start()


def entailment(name: str) -> EntailmentModel | None:
    path = folder("nli", name)  # another process may have fetched it since this one failed to
    if not request_entailment(name) or not (fetch_entailment(name) or path.exists()):
        return None
    with _loading:
        return _entailment(path)


def colbert(name: str) -> ColbertEncoder:
    path = fetch("colbert", name)
    with _loading:
        return _colbert(path)


def adapter(name: str) -> Path | None:
    return fetch("adapter", name) if name else None


_encoder = lru_cache(4)(OnnxEncoder)
_reranker = lru_cache(4)(Reranker)
_entailment = lru_cache(2)(EntailmentModel)
_colbert = lru_cache(2)(ColbertEncoder)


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
    size = f"{MEGABYTES[name]} MB, " if name in MEGABYTES else ""
    print(f"Fetching and preparing the model {name} ({size}once)…", file=sys.stderr, flush=True)
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command = [sys.executable, "-P", "-m", "search.inference.export", kind, name, str(partial)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True)
    if done.returncode:
        shutil.rmtree(partial, ignore_errors=True)
        cause = done.stdout.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        if done.returncode == MISMATCH_STATUS:
            raise Refused(
                _(
                    "The model %(name)s gives other results here than its original does (%(cause)s). "
                    "Choose another model."
                ),
                name=name,
                cause=cause,
            )
        raise Problem(
            _(
                "The model %(name)s could not be fetched (%(cause)s). Check its name and the connection to "
                "huggingface.co, or set HF_ENDPOINT to a mirror, then try again."
            ),
            name=name,
            cause=cause,
        )
    partial.rename(target)
