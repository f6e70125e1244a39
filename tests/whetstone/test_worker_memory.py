"""A real worker, whose one child also has the task below."""

import os
import subprocess
from pathlib import Path

import psutil
import pytest
from celery import shared_task

from whetstone.celery import app
from whetstone.runtime import processes
from whetstone.runtime.supervisor import commands

_leaked = []


@shared_task(name="use_models")
def use_models(report, leaked_megabytes=0, then_idle=False):
    from search.index.choice import ENGLISH, MULTILINGUAL
    from search.inference import footprint, store

    texts = ["The ferry leaves at six. 渡轮六点开。" * 20] * 4
    for pair in (ENGLISH, MULTILINGUAL):
        store.encoder(pair.encoder).passages(texts)
        store.reranker(pair.reranker).scores("When?", texts)
    _leaked.append(b"x" * (leaked_megabytes << 20))
    if then_idle:
        footprint.IDLE_SECONDS = 0
    Path(report).write_text(str(os.getpid()))


@pytest.fixture
def run_task(service_env, tmp_path, eventually):
    """It gives the id of the process that ran the task."""
    command = [*commands.worker(), "--concurrency", "1", "--queues", "memory", "--include", Path(__file__).stem]
    worker = subprocess.Popen(command, env=service_env | {"PYTHONPATH": str(Path(__file__).parent)})

    def run(**arguments):
        report = tmp_path / "pid"
        report.write_text("")
        app.send_task("use_models", [str(report)], arguments, queue="memory")
        return eventually(report.read_text, "the task", seconds=600)

    yield run
    parent = psutil.Process(worker.pid)
    processes.kill([parent, *parent.children(recursive=True)])
    worker.wait()


def test_a_child_is_replaced_for_a_leak_or_for_idle_models_but_not_for_models_in_use(run_task):
    first = run_task()
    assert run_task() == run_task(leaked_megabytes=300) == first
    second = run_task(then_idle=True)
    assert second != first and run_task() != second
