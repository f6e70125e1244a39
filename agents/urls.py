from django.urls import path

from agents import api, pages

urlpatterns = [
    path("api/v1/agent/", api.OwnAgent.as_view()),
    path("api/v1/agent/rulings/", api.Rulings.as_view()),
    path("api/v1/agent/proposals/<int:id>/dismiss/", api.Dismissal.as_view()),
    path("api/v1/runs/<uuid:id>/review/", api.RunReview.as_view()),
    path("api/v1/runs/<uuid:id>/drafted-template/", api.DraftedTemplate.as_view()),
    path("agent/", pages.agent, name="agent"),
    path("agent/rulings/", pages.rule, name="rule-belief"),
    path("agent/reset/", pages.reset, name="reset-agent"),
    path("agent/export/", pages.export, name="export-agent"),
    path("runs/<uuid:run_id>/advice/", pages.advice, name="advice"),
    path("runs/<uuid:run_id>/dismiss/", pages.dismiss, name="dismiss"),
    path("runs/<uuid:run_id>/drafted-template/", pages.drafted_template, name="drafted-template"),
    path("runs/<uuid:run_id>/drafted-template/decline/", pages.decline_template, name="decline-template"),
]
