from django.templatetags.static import static
from django.urls import include, path
from django.views.generic import RedirectView

from search.pages.views import (
    collection_settings,
    collections,
    documents,
    history,
    invitations,
    jobs,
    language_model,
    members,
    reader,
    restrictions,
    runs,
    search,
    uploads,
    withdrawn,
)

in_collection = [
    path("", search.search, name="search"),
    path("sources/", search.sources, name="sources"),
    path("upload/", uploads.upload, name="upload"),
    path("jobs/", jobs.progress, name="jobs"),
    path("jobs/retry/", jobs.retry, name="retry-jobs"),
    path("jobs/dismiss/", jobs.dismiss, name="dismiss-jobs"),
    path("documents/", documents.documents, name="documents"),
    path("documents/delete/", documents.delete_file, name="delete-file"),
    path("documents/<int:document_id>/", reader.document, name="document"),
    path("documents/<int:document_id>/original/", reader.original, name="original"),
    path("documents/<int:document_id>/delete/", documents.delete, name="delete-document"),
    path("withdrawn/", withdrawn.withdrawn, name="withdrawn"),
    path("withdrawn/delete/", withdrawn.delete, name="delete-withdrawn"),
    path("withdrawn/put-back/", withdrawn.put_back, name="put-back"),
    path("settings/", collection_settings.edit, name="collection-settings"),
    path("reindex/", collection_settings.reindex, name="reindex"),
    path("delete/", collection_settings.delete, name="delete-collection"),
    path("members/", members.members, name="members"),
    path("members/role/", members.change_role, name="change-role"),
    path("members/remove/", members.remove, name="remove-member"),
    path("members/groups/", members.add_group, name="add-group"),
    path("members/handover/", members.hand_over, name="hand-over"),
    path("restrictions/", restrictions.restrictions, name="restrictions"),
    path("restrictions/<int:restriction_id>/lift/", restrictions.lift, name="lift-restriction"),
    path("restrictions/<int:restriction_id>/confirm/", restrictions.confirm, name="confirm-hold"),
    path("invitations/", members.invite, name="invite"),
    path("invitations/<int:invitation_id>/revoke/", members.revoke, name="revoke-invitation"),
]

urlpatterns = [
    path("", search.home, name="home"),
    path("favicon.ico", RedirectView.as_view(url=static("favicon.svg"))),  # asked for by a tab that shows a PDF
    path("c/<slug:slug>/", include(in_collection)),
    path("collections/", collections.collections, name="collections"),
    path("collections/suggest/", collections.suggest, name="suggest-slug"),
    path("uploads/", uploads.prepare, name="prepare-upload"),
    path("runs/<uuid:run_id>/", runs.run, name="run"),
    path("runs/<uuid:run_id>/events/", runs.events, name="run-events"),
    path("runs/<uuid:run_id>/again/", runs.again, name="ask-again"),
    path("runs/<uuid:run_id>/delete/", history.delete, name="delete-run"),
    path("history/", history.history, name="history"),
    path("join/<str:secret>/", invitations.invitation, name="invitation"),
    path("settings/", language_model.edit, name="settings"),
    path("settings/test/", language_model.test, name="test-model"),
    path("settings/disconnect/", language_model.disconnect, name="disconnect-model"),
]
