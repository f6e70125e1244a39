import signal
import subprocess
import sys

import pytest

from whetstone.runtime.supervisor import watchdog


@pytest.fixture
def web(free_port, tmp_path):
    """A server that answers every probe with an error, as a process and its address."""
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(free_port)]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        yield process, f"http://127.0.0.1:{free_port}"
        process.kill()


def test_a_server_is_ended_only_after_missing_several_probes_in_a_row(web, monkeypatch):
    process, address = web
    probe, answered = watchdog.probe, []
    short_of_it = ["miss"] * (watchdog.MOST_MISSES - 1)
    script = ["refuse"] * 10 + ["answer", *short_of_it, "answer", *short_of_it, "answer"]

    def scripted(address):
        if not script:
            process.send_signal(signal.SIGSTOP)
            monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 0.05)
            return probe(address)
        if script[0] == "answer":
            probe(address)  # refused until it listens
            answered.append(script.pop(0))
            return None
        raise ConnectionRefusedError if script.pop(0) == "refuse" else TimeoutError

    monkeypatch.setattr(watchdog, "probe", scripted)
    monkeypatch.setattr(watchdog, "PROBE_SECONDS", 0.01)
    watchdog.guard(process.pid, address)
    assert (len(answered), process.wait()) == (3, -signal.SIGKILL)


def test_the_watchdog_ends_with_its_server(web):
    from whetstone.runtime.supervisor import commands

    process, address = web
    with subprocess.Popen(commands.watchdog(process.pid, address)) as guard:
        process.terminate()
        assert guard.wait(120) == 0


def test_liveness_needs_no_database(client):
    assert client.get("/healthz/live").json() == {"status": "ok"}
