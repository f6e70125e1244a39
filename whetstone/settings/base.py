"""What a single installation needs: the home, Django, the database and Celery."""

import functools
import hashlib
from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from django.utils.functional import lazy

from search.messages import Problem
from whetstone.runtime import addresses
from whetstone.runtime.home import Home, default_home
from whetstone.runtime.services.postgres import Postgres
from whetstone.runtime.services.valkey import Valkey

env = environ.Env()


def text(name: str, default: str = "") -> str:
    """A variable that is empty counts as unset. Its value is literal: a password may start with `$`."""
    return str(env.ENVIRON.get(name, "")).strip() or default


def whole(name: str, default: int, allowed: range) -> int:
    value = text(name, str(default))
    if not (value.isdecimal() and int(value) in allowed):
        raise Problem(
            "%(name)s must be a whole number from %(low)s to %(high)s.", name=name, low=allowed[0], high=allowed[-1]
        )
    return int(value)


def folder(name: str, default: Path) -> Path:
    return Path(text(name, str(default))).expanduser().resolve()


# A wheel carries templates/, static/, locale/ and docs/ inside this package; a checkout has them at its top level.
PACKAGE = Path(__file__).resolve().parents[1]
ASSETS = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

# The product's own settings

WHETSTONE_HOME = folder("WHETSTONE_HOME", default_home())
WHETSTONE_PROGRAMS = folder("WHETSTONE_PROGRAMS", WHETSTONE_HOME / "programs")
WHETSTONE_MODELS = folder("WHETSTONE_MODELS", platformdirs.user_cache_path("whetstone") / "models")
WHETSTONE_MANUAL = ASSETS / "docs"
WHETSTONE_HOST = text("WHETSTONE_HOST", "127.0.0.1").strip("[]")
WHETSTONE_PORT = addresses.parse_port(text("WHETSTONE_PORT", "8000"), "WHETSTONE_PORT")
WHETSTONE_URL = text("WHETSTONE_URL") and addresses.parse_public_url(text("WHETSTONE_URL"))
WHETSTONE_DATABASE_URL = text("WHETSTONE_DATABASE_URL")
WHETSTONE_BROKER_URL = text("WHETSTONE_BROKER_URL")
WHETSTONE_ENCODER = text("WHETSTONE_ENCODER")
WHETSTONE_RERANKER = text("WHETSTONE_RERANKER")
WHETSTONE_ENTAILMENT = text("WHETSTONE_ENTAILMENT")
WHETSTONE_PREFETCH = bool(whole("WHETSTONE_PREFETCH", 0, range(2)))
WHETSTONE_COLBERT = text("WHETSTONE_COLBERT", "colbert-ir/colbertv2.0")
WHETSTONE_GENERATOR = text("WHETSTONE_GENERATOR", "google/flan-t5-small")
# How long an answer waits for the generator's worker to start. Only under `whetstone up` does one start by itself.
GENERATOR_START_SECONDS = 30 if text("WHETSTONE_SUPERVISED") else 0
WHETSTONE_LLM_MODEL = text("WHETSTONE_LLM_MODEL")
WHETSTONE_LLM_CONTEXT = env.int("WHETSTONE_LLM_CONTEXT") if text("WHETSTONE_LLM_CONTEXT") else None
WHETSTONE_LLM_TIMEOUT = whole("WHETSTONE_LLM_TIMEOUT", 60, range(1, 3601))
WHETSTONE_LLM_PLAN_TIMEOUT = whole("WHETSTONE_LLM_PLAN_TIMEOUT", 20, range(1, 3601))
WHETSTONE_LLM_IDLE = whole("WHETSTONE_LLM_IDLE", 600, range(1, 86_401))
WHETSTONE_TRAIN_HOUR = whole("WHETSTONE_TRAIN_HOUR", 3, range(24))
WHETSTONE_TRAIN_MINUTES = whole("WHETSTONE_TRAIN_MINUTES", 45, range(1, 721))
WHETSTONE_AGENT_CALLS = whole("WHETSTONE_AGENT_CALLS", 40, range(100_001))
OPENAI_BASE_URL = text("OPENAI_BASE_URL")
OPENAI_API_KEY = text("OPENAI_API_KEY")

home = Home(WHETSTONE_HOME)
LLAMA_SOCKET = home.sockets / "llama.sock"

# Django

DEBUG = env.bool("WHETSTONE_DEBUG", default=False)
ROOT_URLCONF = "whetstone.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "whetstone",
    "whetstone.accounts",
    "search",
    "feedback",
    "agents",
    "search.connectors",
    "whetstone.integrations",
    "whetstone.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "whetstone.accounts.admin_app.Admin",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]

# In the order in which they extend a pipeline. Feedback comes first: it replaces the stages that others may wrap.
SEARCH_PLUGINS = [
    "feedback.plugin.FeedbackPlugin",
    "agents.plugin.AgentsPlugin",
    "search.connectors.web.plugin.WebSearchPlugin",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whetstone.http.middleware.content_security_policy",
    "whetstone.http.middleware.refuse_nul",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = "UTC"

# Database

DATABASES = {
    "default": {
        **addresses.parse_database_url(WHETSTONE_DATABASE_URL or Postgres(home, WHETSTONE_PROGRAMS).url),
        "CONN_MAX_AGE": 0,
        "CONN_HEALTH_CHECKS": True,
    }
}
# Only whetstone.asgi turns the pool on. A pool does not survive a fork, and a session's advisory locks would outlive
# the task that took them.
WEB_DATABASE_POOL = {"min_size": 2, "max_size": 16, "timeout": 30, "max_idle": 120, "reconnect_timeout": 5}

# Files

STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 100 * 1024 * 1024
LARGEST_REQUEST = DATA_UPLOAD_MAX_MEMORY_SIZE + 1024 * 1024  # the largest file, in its envelope
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

# Security

SECRET_KEY = text("WHETSTONE_SECRET_KEY") or lazy(functools.cache(home.secret_key), str)()

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", addresses.url_host(WHETSTONE_HOST)]
if WHETSTONE_URL:
    ALLOWED_HOSTS.append(addresses.url_host(urlsplit(WHETSTONE_URL).hostname or ""))
    CSRF_TRUSTED_ORIGINS = [WHETSTONE_URL, *(addresses.local_url(host, WHETSTONE_PORT) for host in addresses.LOOPBACK)]
elif WHETSTONE_HOST in addresses.WILDCARD_HOSTS:
    ALLOWED_HOSTS.append("*")

# Cookies ignore ports, so every app on localhost shares one jar: two installations of this one too.
installation = hashlib.sha256((WHETSTONE_URL or home.tag).encode()).hexdigest()[:8]
SESSION_COOKIE_NAME = f"whetstone_session_{installation}"
CSRF_COOKIE_NAME = "whetstone_csrf"
LANGUAGE_COOKIE_NAME = "whetstone_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
SESSION_COOKIE_AGE = 30 * 24 * 3600
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = WHETSTONE_URL.startswith("https:")
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "whetstone.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "search.api.errors.handle",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Whetstone API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"StageEnum": "search.core.edits.STAGES", "RoleEnum": "search.api.members.ROLE_NAMES"},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "REDOC_DIST": "SIDECAR",
}

# Celery

CELERY_BROKER_URL = addresses.parse_broker_url(WHETSTONE_BROKER_URL or Valkey(home, WHETSTONE_PROGRAMS).url)
# Celery lets another project's $CELERY_BROKER_URL override the setting above, but not these two.
CELERY_BROKER_READ_URL = CELERY_BROKER_WRITE_URL = CELERY_BROKER_URL
# Publishing gives up at once when the broker is down; the sweep finds the job later. Workers wait for it for ever.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 0.5, "socket_timeout": 2}
# Acknowledge in the worker alone: a task whose acknowledgement fails would hold its place there for ever.
CELERY_BROKER_TRANSPORT_OPTIONS["ack_emulation"] = False
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0, "interval_step": 0, "interval_max": 0}
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "whetstone"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_POOL = "prefork"
CELERY_WORKER_CONCURRENCY = 2
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 300 * 1024  # KiB, not counting models in use: see whetstone/celery.py.
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60  # Workers are niced, so on a busy machine a new child can be slow to start.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# The schedule is kept in memory: there is no file for a hard kill to corrupt.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        "search.tasks.sweep": 15,
        "feedback.tasks.sweep": 15,
        "feedback.tasks.nightly": 300,
        "feedback.tasks.settle": 300,
        "agents.tasks.sweep": 15,
        "whetstone.accounts.tasks.expire": 300,
        "search.sources.tasks.sweep": 15,
        "search.sources.tasks.expire": 300,
        "operations.tasks.sweep": 15,
        "operations.tasks.expire": 600,
    }.items()
}
