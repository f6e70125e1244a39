import os
import subprocess
import sys

SCRIPT = """
import django
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("check", deploy=True, fail_level="DEBUG")
for said in ({"X-Forwarded-Proto": "http"}, {"X-Forwarded-Proto": "https"}, {}):
    reply = Client().get("/opensearch.xml", headers={"Host": "search.example.com"} | said)
    print(reply.status_code, reply.get("Location") or reply["Strict-Transport-Security"].partition(";")[0])
"""


def test_an_https_address_passes_the_deployment_checks_and_causes_no_loop():
    env = os.environ | {"WHETSTONE_URL": "https://search.example.com"}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "System check identified no issues (0 silenced).",
        "301 https://search.example.com/opensearch.xml",
        "200 max-age=2592000",
        "200 max-age=2592000",
    ], done.stderr
