"""The `slow` and `browser` markers, which `make test-quick` leaves out. A test can also mark itself."""

import pytest

QUICK = "not slow and not browser"
BROWSER = "tests/browser/"
# Folders, modules and single tests that take too long for a run of two minutes.
SLOW = (
    "tests/agents/test_simulation.py",
    "tests/benchmarks/test_fitting.py",
    "tests/benchmarks/test_learning.py",
    "tests/benchmarks/test_pipeline.py",
    "tests/benchmarks/test_site.py",
    "tests/benchmarks/test_templates.py",
    "tests/feedback/memory/test_nearest.py",
    "tests/feedback/store/test_hidden_steps.py",
    "tests/feedback/test_migrations.py",
    "tests/feedback/training/generator/",
    "tests/feedback/training/test_genrt.py",
    "tests/feedback/training/test_job.py",
    "tests/feedback/training/test_models.py",
    "tests/feedback/training/test_prompts.py",
    "tests/golden/test_results.py::test_results_are_as_recorded[zh]",
    "tests/people/test_confirmations.py",
    "tests/people/test_deletion_races.py",
    "tests/people/test_deployment.py",
    "tests/people/test_every_form.py",
    "tests/people/test_grants.py",
    "tests/people/test_leaving.py",
    "tests/people/test_moved_containers.py",
    "tests/people/test_moved_files.py",
    "tests/people/test_secret.py",
    "tests/people/test_stale_forms.py",
    "tests/people/test_withdrawn.py",
    "tests/search/connectors/test_crawling.py",
    "tests/search/connectors/test_git.py",
    "tests/search/index/test_colbert.py",
    "tests/search/index/test_lifecycle.py",
    "tests/search/index/test_stale_exports.py",
    "tests/search/inference/test_export.py",
    "tests/search/pipeline/experimental/",
    "tests/search/runs/test_hanging_model.py",
    "tests/search/test_migrations.py",
    "tests/stored/",
    "tests/whetstone/integrations/test_embeddings.py",
    "tests/whetstone/operations/test_backups.py",
    "tests/whetstone/operations/test_carrying.py",
    "tests/whetstone/operations/test_doctor.py",
    "tests/whetstone/operations/test_secrets.py",
    "tests/whetstone/test_cli.py",
    "tests/whetstone/test_embedded_model.py",
    "tests/whetstone/test_up.py",
    "tests/whetstone/test_worker_memory.py",
)


def mark_test(item):
    if item.nodeid.startswith(BROWSER):
        item.add_marker(pytest.mark.browser)
    # `service_env` means that the test starts a real server, worker or command, which takes seconds.
    if item.nodeid.startswith(SLOW) or "service_env" in item.fixturenames:
        item.add_marker(pytest.mark.slow)
