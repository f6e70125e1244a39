"""One `up` at a time for each home, and how other commands learn its address."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from search.messages import Problem
from whetstone.runtime import locks
from whetstone.runtime.home import Home


@contextmanager
def claim(home: Home, url: str, address: str) -> Iterator[None]:
    with ExitStack() as stack:
        # Asking whether a lock is held takes it for an instant, so those who ask and those who claim take turns.
        with locks.exclusive(home.run / "up-control.lock"):
            try:
                stack.enter_context(locks.exclusive(home.run / "up.lock", wait=False))
            except BlockingIOError:
                raise Problem(
                    "Whetstone is already running from %(home)s, at %(url)s. "
                    "`whetstone login` prints a sign-in link; for a second installation set WHETSTONE_HOME.",
                    home=str(home.path),
                    url=(home.run / "url").read_text(),
                ) from None
            (home.run / "url").write_text(url)
            (home.run / "address").write_text(address)
        yield


def running_url(home: Home) -> str | None:
    home.create()
    with locks.exclusive(home.run / "up-control.lock"):
        return (home.run / "url").read_text() if locks.is_held(home.run / "up.lock") else None


def local_address(home: Home) -> str | None:
    """Where the running site listens, which behind a proxy is not where people open it."""
    return running_url(home) and (home.run / "address").read_text()
