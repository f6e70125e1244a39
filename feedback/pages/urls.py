from django.urls import include, path

from feedback.pages.views import debug, editing, insights, log, training

on_run = [
    path("debug/", debug.debug, name="debug"),
    path("compare/", debug.compare, name="compare"),
    path("edits/", editing.edit, name="edit"),
    path("complaint/", editing.complain, name="complain"),
    path("offer/", editing.offer, name="offer"),
    path("keep/", training.keep_right, name="keep-right"),
]

in_training = [
    path("", training.training, name="training"),
    path("settings/", training.configure, name="training-settings"),
    path("releases/<int:release>/", training.decide, name="decide-release"),
    path("unpin/", training.unpin, name="unpin"),
    path("examples/<str:kind>/", training.examples, name="examples"),
]

urlpatterns = [
    path("runs/<uuid:run_id>/", include(on_run)),
    path("c/<slug:slug>/training/", include(in_training)),
    path("signals/", editing.signal, name="signal"),
    path("c/<slug:slug>/insights/", insights.insights, name="insights"),
    path("c/<slug:slug>/feedback/", log.of_collection, name="collection-log"),
    path("feedback/", log.own, name="own-log"),
    path("feedback/erase/", log.erase, name="erase-feedback"),
]
