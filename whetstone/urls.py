from django.urls import include, path
from django.views.i18n import set_language

from whetstone.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("language/", set_language, name="set_language"),
    path("accounts/", include("whetstone.accounts.urls")),
    path("", include("operations.urls")),
    path("", include("integrations.urls")),
    path("", include("search.sources.urls")),
    path("", include("agents.urls")),
    path("", include("feedback.urls")),
    path("", include("search.urls")),
]
