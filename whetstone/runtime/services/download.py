"""A script that installs conda packages in DRAFT, to be run from PREFIX: CHANNEL DRAFT PREFIX CACHE PACKAGE...

On failure it prints the cause on stdout.
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

import rattler

from whetstone.runtime.console import first_line, say


async def download(channel: str, draft: Path, prefix: Path, cache: Path, packages: list[str]) -> None:
    client = rattler.Client.default_client()
    records = await rattler.solve(
        [channel],
        packages,
        gateway=rattler.Gateway(cache_dir=cache / "index", client=client, show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    say(f"Downloading {len(records)} packages, {sum(record.size or 0 for record in records) / 1e6:.0f} MB...")
    await rattler.install(records, draft, cache_dir=cache / "packages", client=client, alternative_target_prefix=prefix)
    if sys.stderr.isatty():
        say("")  # rattler's progress bar leaves its line open


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    channel, draft, prefix, cache, *packages = sys.argv[1:]
    try:
        asyncio.run(download(channel, Path(draft), Path(prefix), Path(cache), packages))
    except Exception as error:  # rattler's errors share no narrower base.
        print(first_line(error), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads can crash an interpreter that is shutting down, which would pass for a failed install.
    os._exit(main())
