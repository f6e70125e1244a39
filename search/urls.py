from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("search.api.urls")),
    path("", include("search.pages.urls")),
]
