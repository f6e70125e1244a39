"""`whetstone up` from start to stop. Starting is slow, so each test follows one site through several events."""

import signal
import socket

import httpx
import psutil

from search.models import Collection
from search.runs import generation_queue
from whetstone.runtime import processes
from whetstone.runtime.supervisor.port import is_healthy


def signed_in_page(link):
    with httpx.Client(trust_env=False, timeout=60) as browser:
        response = browser.get(link)
        assert (response.status_code, response.headers["Location"]) == (302, "/")
        return browser.get(response.url.join("/accounts/")).text


def test_a_site_from_first_start_to_ctrl_c(installation, free_port, eventually):
    site = f"http://127.0.0.1:{free_port}"
    supervisor, link = installation.up(free_port)

    assert "Signed in as owner." in signed_in_page(link)
    assert httpx.get(link, trust_env=False).status_code == 410

    # A short command borrows the services and leaves them running.
    (postgres,) = installation.processes("bin/postgres")
    another = installation.run("login", "ada").stdout.strip()
    assert another.startswith(f"{site}/accounts/link/")
    assert "Signed in as ada." in signed_in_page(another)
    assert installation.processes("bin/postgres") == [postgres]

    second = installation.run("up", "--port", str(free_port))
    assert second.returncode == 1
    assert f"already running from {installation.home.path}, at {site}." in second.stderr

    everything = [psutil.Process(supervisor.pid), *installation.processes()]
    listening = {
        tuple(connection.laddr)
        for process in processes.find(lambda process: process in everything and process.net_connections())
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {("127.0.0.1", free_port)}
    for process in (psutil.Process(supervisor.pid), *installation.processes("uvicorn")):
        assert not any("libtorch" in region.path for region in process.memory_maps())

    # Whatever dies is replaced.
    names = ["bin/postgres", "bin/valkey-server", "uvicorn", " beat ", " worker "]
    victims = [installation.processes(name)[0] for name in names]
    processes.kill(victims)
    eventually(lambda: installation.output.count("stopped. Restarting it") >= len(names), "the restarts")
    eventually(lambda: all(installation.processes(name) for name in names) and is_healthy(site), "the site")

    # So is a web server that lives but does not answer.
    (frozen,) = installation.processes("uvicorn")
    frozen.suspend()
    eventually(lambda: not processes.is_alive(frozen), "the end of the frozen server", seconds=300)
    eventually(lambda: is_healthy(site), "the site")

    supervisor.send_signal(signal.SIGINT)
    assert supervisor.wait(120) == 0
    assert installation.processes() == []


def test_the_next_start_recovers_from_kill_9(installation, free_port, eventually):
    supervisor, _ = installation.up(free_port, WHETSTONE_WEB_PROCESSES="2")
    victim, _other = installation.processes("spawn_main")
    processes.kill([victim])
    eventually(lambda: len(set(installation.processes("spawn_main")) - {victim}) == 2, "another web process")
    token = installation.run("token", "owner").stdout.strip()
    orphans = [process for word in ("uvicorn", "spawn_main", "celery") for process in installation.processes(word)]
    supervisor.kill()
    supervisor.wait()

    supervisor, link = installation.up(free_port)
    assert not any(processes.is_alive(orphan) for orphan in orphans)
    assert len(installation.processes(" beat ")) == 1
    assert token[:10] in signed_in_page(link)

    supervisor.send_signal(signal.SIGHUP)
    assert supervisor.wait(120) == 0
    assert installation.processes() == []


def test_external_services_replace_the_embedded_ones(installation, service_env, free_port, django_user_model):
    external = {name: service_env[name] for name in ("WHETSTONE_DATABASE_URL", "WHETSTONE_BROKER_URL")}
    supervisor, link = installation.up(free_port, **external)

    assert "Signed in as owner." in signed_in_page(link)
    assert django_user_model.objects.get(username="owner").is_staff
    assert installation.processes("bin/postgres") == installation.processes("bin/valkey-server") == []

    supervisor.terminate()
    assert supervisor.wait(120) == 0
    assert installation.processes() == []


def test_the_generator_starts_when_a_collection_uses_it(installation, service_env, free_port, eventually):
    external = {name: service_env[name] for name in ("WHETSTONE_DATABASE_URL", "WHETSTONE_BROKER_URL")}
    supervisor, link = installation.up(free_port, **external)
    assert "Signed in as owner." in signed_in_page(link)
    assert installation.processes("whetstone generator") == []

    assert Collection.objects.update(methods={"answerer": "local"}) == 1
    eventually(generation_queue.workers, "the generator")
    (first,) = installation.processes("whetstone generator")
    assert "Restarting" not in installation.output

    processes.kill([first])
    eventually(lambda: installation.processes("whetstone generator") not in ([], [first]), "its restart")
    supervisor.terminate()
    assert supervisor.wait(120) == 0
    assert installation.processes() == []


def test_a_busy_port_names_the_remedy_before_anything_starts(installation):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        result = installation.run("up", WHETSTONE_PORT=str(port))

    assert result.returncode == 1
    assert result.stderr.startswith(f"whetstone: Port {port} is in use.")
    assert "--port" in result.stderr
    assert not (installation.home.path / "postgresql").exists()


def test_a_failed_start_stops_the_services_of_a_killed_command(installation):
    with installation.start("shell", "-v0", "-c", "import time; print('ready', flush=True); time.sleep(600)") as killed:
        killed.stdout.readline()
        killed.kill()
    assert installation.processes("bin/postgres")

    with socket.create_server(("127.0.0.1", 0)) as holder:
        assert installation.run("up", "--port", str(holder.getsockname()[1])).returncode == 1
    assert installation.processes() == []
