from django.urls import include, path

from feedback.pages.views import debug, editing, insights, log

on_run = [
    path("debug/", debug.debug, name="debug"),
    path("compare/", debug.compare, name="compare"),
    path("edits/", editing.edit, name="edit"),
    path("complaint/", editing.complain, name="complain"),
    path("offer/", editing.offer, name="offer"),
]

urlpatterns = [
    path("runs/<uuid:run_id>/", include(on_run)),
    path("signals/", editing.signal, name="signal"),
    path("c/<slug:slug>/insights/", insights.insights, name="insights"),
    path("c/<slug:slug>/feedback/", log.of_collection, name="collection-log"),
    path("feedback/", log.own, name="own-log"),
    path("feedback/erase/", log.erase, name="erase-feedback"),
]
