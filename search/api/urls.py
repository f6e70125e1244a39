from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from search.api import collections, documents, errors, members, memberships, restrictions, runs

app_name = "api"
urlpatterns = [
    path("", SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api_docs.html"), name="docs"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("collections/", collections.Collections.as_view()),
    path("collections/<slug:slug>/", collections.OneCollection.as_view()),
    path("collections/<slug:slug>/members/", members.Members.as_view()),
    path("collections/<slug:slug>/members/<str:username>/", members.OneMember.as_view()),
    path("collections/<slug:slug>/groups/", members.MemberGroups.as_view()),
    path("collections/<slug:slug>/groups/<path:name>/", members.OneMemberGroup.as_view()),
    path("collections/<slug:slug>/handover/", members.Handover.as_view()),
    path("collections/<slug:slug>/restrictions/", restrictions.Restrictions.as_view()),
    path("collections/<slug:slug>/restrictions/<int:id>/", restrictions.OneRestriction.as_view()),
    path("collections/<slug:slug>/documents/", documents.Documents.as_view()),
    path("collections/<slug:slug>/documents/<int:id>/", documents.OneDocument.as_view()),
    path("collections/<slug:slug>/withdrawn/", documents.WithdrawnDocuments.as_view()),
    path("collections/<slug:slug>/jobs/", documents.Jobs.as_view()),
    path("collections/<slug:slug>/jobs/<int:id>/", documents.OneJob.as_view()),
    path("collections/<slug:slug>/jobs/<int:id>/retry/", documents.JobRetry.as_view()),
    path("memberships/", memberships.Memberships.as_view()),
    path("memberships/<slug:slug>/", memberships.OneMembership.as_view()),
    path("runs/", runs.Runs.as_view()),
    path("runs/<uuid:id>/", runs.OneRun.as_view()),
    re_path("", errors.no_such_route),
]
