from django.contrib import admin
from django.urls import include, path
from django.views.i18n import set_language

import whetstone.accounts.admin  # noqa: F401 (it fills the admin site)
from whetstone.http.health import healthz, live
from whetstone.llama import pages as embedded
from whetstone.operations.views import metrics

handler400 = "whetstone.operations.outages.bad_request"
handler500 = "whetstone.operations.outages.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("healthz/live", live),
    path("language/", set_language, name="set_language"),
    path("accounts/", include("whetstone.accounts.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("whetstone.accounts.api")),
    path("settings/embedded/", embedded.edit, name="embedded-model"),
    path("metrics", metrics, name="metrics"),
    path("", include("whetstone.integrations.urls")),
    path("", include("search.connectors.urls")),
    path("", include("agents.urls")),
    path("api/v1/", include("feedback.api.urls")),
    path("", include("feedback.pages.urls")),
    path("api/v1/", include("search.api.urls")),
    path("", include("search.pages.urls")),
]
