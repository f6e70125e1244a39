from tests.search.inference.chat.conftest import scripted, server  # noqa: F401
