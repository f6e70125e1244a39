from tests.search.pipeline.multihop.conftest import firm  # noqa: F401
