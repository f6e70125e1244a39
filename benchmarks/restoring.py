"""Back up a running site, wipe it and restore it: from embedded services to external ones, and back.

python -m benchmarks.restoring [--once]
"""

import argparse
import itertools
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import shop
from benchmarks.installation import Api, Checks, Installation, installation

USERS = ("owner", "ada", "bo")
PAUSE = 0.05  # seconds between uploads


def fill(site: Installation, url: str) -> None:
    site.sign_up(*USERS)
    owner, ada, bo = (site.api(name, url) for name in USERS)
    shop.stock(owner)
    shop.teach(owner)
    owner.post("collections/shop/trainings/", {"parts": ["ranker"]})
    owner.settle("shop")
    shop.tune(site)
    owner.post("collections/", {"slug": "churn"})
    sold, held = shop.publish(owner, 0, price=7), shop.publish(owner, 1, price=3)
    ada.post(f"{sold}purchase/", {"price": 7})
    ada.post(f"{sold}forks/")  # which gives up a refund
    bo.post(f"{held}purchase/", {"price": 3})
    site.output("settle")


def state(site: Installation, url: str) -> dict[str, Any]:
    """As its users see it, through the tokens that they already had."""
    people = [site.api(name, url) for name in USERS]
    people[0].settle("shop")
    return {
        "answers": shop.answers(people[0]),
        "releases": people[0].every("collections/shop/releases/"),
        "balances": [api.get("wallet/") for api in people],
        "credits": [api.every("wallet/entries/") for api in people],
        "documents": people[0].every("collections/shop/documents/"),
        "feedback": people[0].every("collections/shop/feedback/"),
    }


def churn(api: Api, stop: threading.Event) -> int:
    """Replace files without pause, so that some that the backup needs are deleted while it is made."""
    for turn in itertools.count(1):
        api.post("collections/churn/documents/", files={"file": (f"draft{turn % 5}.txt", b"Draft %d." % turn)})
        if stop.wait(PAUSE):
            break
    return turn


def back_up(check: Checks, site: Installation, url: str, archive: Path) -> None:
    stop, started = threading.Event(), time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        uploads = pool.submit(churn, site.api("owner", url), stop)
        try:
            done = site.run("backup", str(archive))
        finally:
            stop.set()
    said = f"{done.stderr.strip()} {time.monotonic() - started:.0f} s, during {uploads.result()} uploads"
    check.that("a backup is whole while files are replaced", done.returncode == 0 and uploads.result(), said)


def restore(check: Checks, site: Installation, archive: Path, expected: dict[str, Any]) -> str:
    started = time.monotonic()
    site.output("restore", str(archive))
    print(f"     restored in {time.monotonic() - started:.0f} s")
    url = site.up()
    for name, actual in state(site, url).items():
        check.same(f"the same {name}", actual, expected[name])
    api = site.api("owner", url)
    api.settle("churn")
    check.same("uploads that were under way go in", api.get("collections/churn/")["failed"], 0)
    doctor = site.run("doctor")
    check.that("doctor finds every file and model", doctor.returncode == 0, doctor.stdout if doctor.returncode else "")
    return url


def restore_over(check: Checks, site: Installation, url: str, archive: Path) -> None:
    site.api("bo", url).post("account/erasure/", {"username": "bo"})
    site.stop()
    done = site.run("restore", str(archive), "--replace")
    users = {name for (name,) in site.sql("SELECT username FROM auth_user")}
    check.that(
        "an erased account stays erased", done.returncode == 0 and users == {"owner", "ada"}, done.stderr.strip()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--once", action="store_true", help="stop after the first restore")
    options, check, started = parser.parse_args(), Checks(), time.monotonic()
    with tempfile.TemporaryDirectory() as kept:
        first, second = Path(kept, "first.zip"), Path(kept, "second.zip")
        # Each is a machine with a model cache of its own, so that a trained model can only come from the archive.
        with installation() as place:
            site = place.machine("first")
            url = site.up()
            fill(site, url)
            expected, tokens = state(site, url), site.tokens
            check.that("a trained model is live", expected["answers"][0][0].endswith("-r2"))
            check.that("credits have moved", len({wallet["balance"] for wallet in expected["balances"]}) == 3)
            back_up(check, site, url, first)

        print("Wiped. On an external database, whose user is no superuser:")
        with installation(external=True) as place:
            place.tokens |= tokens
            site = place.machine("second")
            url = restore(check, site, first, expected)
            if options.once:
                check.exit()
            shutil.rmtree(site.home.uploads / "documents")  # the files are in the database now
            back_up(check, site, url, second)
            restore_over(check, site, url, second)

        print("Wiped. On embedded services again:")
        with installation() as place:
            place.tokens |= tokens
            restore(check, place.machine("third"), second, expected)
    print(f"{time.monotonic() - started:.0f} s")
    check.exit()


if __name__ == "__main__":
    main()
