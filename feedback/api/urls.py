from django.urls import path

from feedback.api import debug, edits, log, training

urlpatterns = [
    path("runs/<uuid:id>/edits/", edits.Edits.as_view()),
    path("runs/<uuid:id>/undo/", edits.Undo.as_view()),
    path("runs/<uuid:id>/signals/", edits.Signals.as_view()),
    path("runs/<uuid:id>/offers/", edits.Offers.as_view()),
    path("runs/<uuid:id>/explanation/", debug.Explanation.as_view()),
    path("runs/<uuid:id>/missing/", debug.Missing.as_view()),
    path("runs/<uuid:id>/versions/", debug.Versions.as_view()),
    path("runs/<uuid:id>/changes/", debug.Changes.as_view()),
    path("collections/<slug:slug>/feedback/", log.CollectionLog.as_view()),
    path("collections/<slug:slug>/insights/", log.Insights.as_view()),
    path("collections/<slug:slug>/trainings/", training.Trainings.as_view()),
    path("collections/<slug:slug>/training-settings/", training.TrainingSettings.as_view()),
    path("collections/<slug:slug>/releases/", training.Releases.as_view()),
    path("collections/<slug:slug>/releases/<int:number>/promote/", training.Promotion.as_view()),
    path("collections/<slug:slug>/releases/<int:number>/reject/", training.Rejection.as_view()),
    path("collections/<slug:slug>/pinned/", training.Pins.as_view()),
    path("collections/<slug:slug>/pinned/<int:id>/", training.OnePin.as_view()),
    path("collections/<slug:slug>/examples/", training.Examples.as_view()),
    path("feedback/", log.OwnLog.as_view()),
    path("feedback/<int:id>/", log.OwnEvent.as_view()),
]
