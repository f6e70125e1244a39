import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from tests.search.conftest import add, make_collection  # noqa: F401
from tests.search.samples import OFFICES


@pytest.fixture
def offices(make_collection):  # noqa: F811
    return make_collection(OFFICES)


def has_torch(process):
    return any("libtorch" in each.path for each in process.memory_maps())


def test_the_local_model_is_chosen_and_writes_in_its_worker(offices, browse, service_env):
    from whetstone.runtime.supervisor import commands

    def ask():
        page.goto("/c/notes/")
        page.get_by_label("Question", exact=True).fill("How many people work in the Oslo office?")
        page.keyboard.press("Enter")
        expect(page.locator("#turn .prose")).to_contain_text("55 people")

    with browse() as page:
        page.goto("/c/notes/settings/")
        page.get_by_text("Advanced: the local model").click()
        form = page.locator("#local")
        expect(form).to_contain_text("on this machine, time to learn from about")
        form.get_by_label("Both learn").check()
        form.get_by_label("Let the local model write").check()
        form.get_by_text("Methods").click()
        form.get_by_label("How it reads").select_option("tok_rag")
        form.get_by_role("button", name="Save").click()
        ask()
        expect(page.locator("#turn")).to_contain_text("The local model is not running")

        with subprocess.Popen(commands.generator(), env=service_env, stdout=subprocess.PIPE, text=True) as worker:
            try:
                assert "ready" in worker.stdout.readline() and not has_torch(psutil.Process(worker.pid))
                ask()
                page.goto(page.url + "debug/")
                expect(page.locator("#trace .tokens").first.locator("span").first).to_have_attribute(
                    "title", "From the passages"
                )
                expect(page.locator("#trace li").first).to_contain_text("The Oslo office")
                (web,) = (each for each in psutil.Process().children() if "uvicorn" in each.cmdline())
                assert has_torch(psutil.Process(worker.pid)) and not has_torch(web)
            finally:
                worker.terminate()
    offices.refresh_from_db()
    assert offices.methods == {"answerer": "local", "reader": "tok_rag", "level": "both"}
