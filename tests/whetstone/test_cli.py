import os
import re
import subprocess

import pytest
from django.db import connection

from whetstone import cli
from whetstone.runtime import processes


def assert_one_line(result, *fragments):
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for fragment in fragments:
        assert fragment in result.stderr


@pytest.fixture
def main(monkeypatch):
    """The entry point, in this process, where starting a service fails the test."""
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    monkeypatch.setattr(
        "whetstone.runtime.preparation.backing_services", lambda **options: pytest.fail("Services started.")
    )
    return cli.main


@pytest.mark.parametrize("arguments", [[], ["--help"], ["help"]])
def test_help_lists_the_products_commands_only(main, capsys, arguments):
    assert main(arguments) == 0
    listed = re.findall(r"^  (\w+) +\S", capsys.readouterr().out, re.MULTILINE)
    assert listed[:3] == ["up", "login", "token"]
    assert "makemigrations" not in listed


@pytest.mark.parametrize(("arguments", "status"), [(["token", "--help"], 0), (["help", "token"], 0), (["token"], 2)])
def test_usage_is_shown_without_starting_services(main, capsys, arguments, status):
    with pytest.raises(SystemExit) as raised:
        main(arguments)
    assert raised.value.code == status
    assert "usage: whetstone token" in "".join(capsys.readouterr())


def test_version(main, capsys):
    assert main(["--version"]) == 0
    assert re.fullmatch(r"whetstone \d+\.\d+\.\d+\n", capsys.readouterr().out)


def test_a_mistyped_command_gets_a_suggestion(main, capsys):
    assert main(["logn"]) == 1
    assert capsys.readouterr().err == "whetstone: There is no command 'logn'. Did you mean 'login'?\n"


def test_check_creates_nothing(installation):
    result = installation.run("check")
    assert result.returncode == 0, result.stderr
    assert not installation.home.path.exists()


def test_a_bad_setting_is_one_line(installation):
    assert_one_line(installation.run("up", WHETSTONE_PORT="http"), "WHETSTONE_PORT must be a number")


def test_first_commands_at_once_share_the_services_and_leave_nothing(installation):
    commands = [installation.start("token", "owner") for _ in range(2)]
    tokens = [command.communicate(timeout=600)[0] for command in commands]

    assert [command.returncode for command in commands] == [0, 0]
    assert all(re.fullmatch(r"wst_[\w-]{43}\n", token) for token in tokens)
    assert tokens[0] != tokens[1]
    assert installation.processes() == []


def test_data_survives_kill_9_of_everything_and_a_reused_pid_is_spared(installation):
    script = "import time; User.objects.create(username='ada'); print('saved', flush=True); time.sleep(600)"
    with installation.start("shell", "-v", "0", "-c", script) as command:
        assert command.stdout.readline() == "saved\n"
        command.kill()
    processes.kill(installation.processes())

    with subprocess.Popen(["sleep", "600"]) as stranger:
        try:
            pid_file = installation.home.path / "postgresql" / "postmaster.pid"
            pid_file.write_text(f"{stranger.pid}\n" + pid_file.read_text().partition("\n")[2])
            result = installation.run("shell", "-v", "0", "-c", "print(User.objects.get().username)")
            assert stranger.poll() is None
        finally:
            stranger.kill()
    assert result.stdout == "ada\n", result.stderr
    assert installation.processes() == []


def test_an_unreachable_database_hides_its_password(installation, free_port):
    url = f"postgresql://ada:hunter2@127.0.0.1:{free_port}/notes"
    result = installation.run("token", "ada", WHETSTONE_DATABASE_URL=url)
    assert_one_line(result, "Cannot reach the database", str(free_port), "WHETSTONE_DATABASE_URL")
    assert "hunter2" not in result.stderr


def test_an_unreachable_broker_hides_its_password(installation, free_port):
    result = installation.run("token", "ada", WHETSTONE_BROKER_URL=f"redis://:hunter2@127.0.0.1:{free_port}/0")
    assert_one_line(result, "Cannot reach the broker", str(free_port), "WHETSTONE_BROKER_URL")
    assert "hunter2" not in result.stderr


def test_a_database_without_pgvector_names_the_remedy(installation, service_env, embedded_services):
    url = embedded_services[0].url_of("plain").replace("//whetstone@", "//plain@")
    with connection.cursor() as cursor:
        cursor.execute("CREATE ROLE plain LOGIN")
        cursor.execute("CREATE DATABASE plain OWNER plain")
    result = installation.run(
        "token", "ada", WHETSTONE_DATABASE_URL=url, WHETSTONE_BROKER_URL=service_env["WHETSTONE_BROKER_URL"]
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("whetstone: The database lacks pgvector")
    assert "CREATE EXTENSION vector" in result.stderr


def test_a_failed_download_names_the_remedy(installation, free_port):
    dead_proxy = f"http://127.0.0.1:{free_port}"
    proxies = {"HTTPS_PROXY": dead_proxy, "https_proxy": dead_proxy, "NO_PROXY": "", "no_proxy": ""}
    result = installation.run("token", "ada", WHETSTONE_PROGRAMS="", **proxies)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("whetstone: Could not install PostgreSQL and Valkey")
    assert "Check the network" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root runs the services as another user.")
def test_under_root_a_closed_ancestor_is_named_and_left_closed(installation):
    installation.root.chmod(0o700)
    assert_one_line(installation.run("token", "ada"), f"cannot enter {installation.root}.", "WHETSTONE_HOME")
    assert installation.root.stat().st_mode & 0o777 == 0o700
