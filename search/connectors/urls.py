from django.urls import path

from search.connectors import api, pages

urlpatterns = [
    path("api/v1/collections/<slug:slug>/sources/", api.Sources.as_view()),
    path("api/v1/collections/<slug:slug>/sources/<int:id>/", api.OneSource.as_view()),
    path("api/v1/collections/<slug:slug>/sources/<int:id>/sync/", api.SourceSync.as_view()),
    path("api/v1/collections/<slug:slug>/web/", api.Web.as_view()),
    path("c/<slug:slug>/synced/", pages.sources, name="synced-sources"),
    path("c/<slug:slug>/synced/<int:source_id>/", pages.source, name="synced-source"),
    path("c/<slug:slug>/synced/<int:source_id>/sync/", pages.sync, name="sync-source"),
    path("c/<slug:slug>/synced/<int:source_id>/remove/", pages.remove, name="remove-source"),
    path("c/<slug:slug>/web/", pages.web, name="switch-web"),
]
