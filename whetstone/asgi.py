"""The web process: pooled database connections, and the models loaded before the first request."""

import gc
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import django
from django.conf import settings
from django.db import connections

from whetstone.http.handler import Handler
from whetstone.http.load_shedding import shed_load
from whetstone.http.request_size import limit_request_size


def warm() -> None:
    from search import startup

    try:
        import_module(settings.ROOT_URLCONF)
        startup.warm()
    finally:
        connections.close_all()


# WhiteNoise's files are small, so Django may as well read each one whole.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

settings.DATABASES["default"]["OPTIONS"]["pool"] = settings.WEB_DATABASE_POOL
django.setup(set_prefix=False)
application = limit_request_size(Handler(), settings.LARGEST_REQUEST)
application = shed_load(application, settings.WHETSTONE_MAX_REQUESTS, import_module("search.runs.execution").backlog)

# The server imports this module inside its event loop, where Django refuses to query.
with ThreadPoolExecutor(1) as executor:
    executor.submit(warm).result()

# What has been loaded stays, and the collector would otherwise go through all of it in the middle of some search.
gc.freeze()
gc.set_threshold(20_000)
