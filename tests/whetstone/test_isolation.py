"""Tests never touch the installation of whoever runs them."""

import os
import subprocess
import sys

import pytest
from django.conf import settings


def test_the_home_is_the_runs_own():
    assert settings.WHETSTONE_HOME.name.startswith("whetstone-test-")


def run_that_test(rootpath, home, processes, **variables):
    """By its path, so that this folder's conftest imports the project before the run is configured."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("DJANGO_", "PYTEST_"))}
    command = [sys.executable, "-m", "pytest", f"-n{processes}", f"{__file__}::test_the_home_is_the_runs_own"]
    env |= {"WHETSTONE_HOME": str(home), **variables}
    return subprocess.run(command, cwd=rootpath, env=env, capture_output=True, text=True)


@pytest.mark.slow
def test_the_workers_of_a_partial_run_have_their_own_homes(pytestconfig, tmp_path):
    run = run_that_test(pytestconfig.rootpath, tmp_path / "home", 1)
    assert run.returncode == 0, run.stdout
    assert not (tmp_path / "home").exists()


@pytest.mark.slow
def test_a_run_whose_settings_were_loaded_too_early_is_refused(pytestconfig, tmp_path):
    run = run_that_test(pytestconfig.rootpath, tmp_path / "home", 0, DJANGO_SETTINGS_MODULE="whetstone.settings")
    assert run.returncode == pytest.ExitCode.USAGE_ERROR and "Unset DJANGO_SETTINGS_MODULE" in run.stderr
