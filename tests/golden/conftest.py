import json
from pathlib import Path

import pytest

from tests.search.conftest import add, api, api_as, make_collection, owner  # noqa: F401


@pytest.fixture
def golden(request):
    """The recorded value of that name. With `--record`, the value that is given is recorded first."""

    def golden(name, value):
        path = Path(__file__).with_name(f"{name}.json")
        if request.config.getoption("--record"):
            path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n")
        return json.loads(path.read_text())

    return golden
