from django.urls import include, path

from feedback.pages.views import (
    answering,
    authoring,
    debug,
    editing,
    glossary,
    inbox,
    insights,
    log,
    offers,
    store,
    training,
    verified,
)

on_run = [
    path("debug/", debug.debug, name="debug"),
    path("compare/", debug.compare, name="compare"),
    path("edits/", editing.edit, name="edit"),
    path("answer/", answering.write, name="write-answer"),
    path("selection/", answering.select, name="select-answer"),
    path("complaint/", editing.complain, name="complain"),
    path("offer/", editing.offer, name="offer"),
    path("draft/", authoring.save, name="save-template"),
    path("templates/", offers.offer_panel, name="template-offers"),
    path("templates/all/", offers.choose, name="choose-template"),
    path("templates/<int:template_id>/", offers.one, name="template-preview"),
]

on_template = [
    path("", store.one, name="template"),
    path("edit/", authoring.revise, name="revise-template"),
    path("publish/", authoring.publish, name="publish-template"),
    path("try/", authoring.try_out, name="try-template"),
    path("export/", authoring.export, name="export-template"),
    path("fork/", authoring.fork, name="fork-template"),
    path("delete/", authoring.delete, name="delete-template"),
]

in_training = [
    path("", training.training, name="training"),
    path("settings/", training.configure, name="training-settings"),
    path("releases/<int:release>/", training.decide, name="decide-release"),
    path("examples/<str:kind>/", training.examples, name="examples"),
]

in_answers = [
    path("", verified.answers, name="verified"),
    path("new/", verified.add, name="verified-add"),
    path("import/", verified.upload, name="verified-import"),
    path("sources/", verified.find_sources, name="verified-sources"),
    path("fixes/", verified.other_fixes, name="fixes"),
    path("<int:id>/", verified.edit, name="verified-edit"),
    path("<int:id>/wordings/<slug:key>/remove/", verified.remove_wording, name="remove-wording"),
    path("<int:id>/retire/", verified.retire, name="retire-fix"),
    path("<int:id>/bring-back/", verified.bring_back, name="bring-back-fix"),
]

in_glossary = [
    path("", glossary.glossary, name="glossary"),
    path("<int:entry_id>/", glossary.edit, name="edit-term"),
    path("<int:entry_id>/accept/", glossary.accept, name="accept-term"),
    path("<int:entry_id>/delete/", glossary.delete, name="delete-term"),
]

urlpatterns = [
    path("c/<slug:slug>/answers/", include(in_answers)),
    path("runs/<uuid:run_id>/", include(on_run)),
    path("c/<slug:slug>/training/", include(in_training)),
    path("c/<slug:slug>/glossary/", include(in_glossary)),
    path("store/", store.browse, name="store"),
    path("store/<int:template_id>/", include(on_template)),
    path("store/authors/<str:author>/", store.browse, name="author"),
    path("store/import/", authoring.upload, name="import-template"),
    path("store/moderation/", store.moderate, name="moderation"),
    path("store/removals/", store.dismiss_removals, name="dismiss-removals"),
    path("wallet/", store.credits, name="wallet"),
    path("signals/", editing.signal, name="signal"),
    path("c/<slug:slug>/inbox/", inbox.inbox, name="inbox"),
    path("c/<slug:slug>/inbox/<int:item_id>/", inbox.item, name="inbox-item"),
    path("c/<slug:slug>/inbox/settlements/<int:settlement_id>/undo/", inbox.undo, name="undo-settlement"),
    path("c/<slug:slug>/insights/", insights.insights, name="insights"),
    path("c/<slug:slug>/feedback/", log.of_collection, name="collection-log"),
    path("feedback/", log.own, name="own-log"),
    path("feedback/erase/", log.erase, name="erase-feedback"),
]
