from django.contrib import admin
from django.urls import include, path
from django.views.i18n import set_language

import whetstone.accounts.admin  # noqa: F401 (it fills the admin site)
from whetstone.health import healthz, live

handler400 = "operations.outages.bad_request"
handler500 = "operations.outages.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("healthz/live", live),
    path("language/", set_language, name="set_language"),
    path("accounts/", include("whetstone.accounts.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("whetstone.accounts.api")),
    path("", include("operations.urls")),
    path("", include("integrations.urls")),
    path("", include("search.sources.urls")),
    path("", include("agents.urls")),
    path("", include("feedback.urls")),
    path("", include("search.urls")),
]
