"""A new form on any page must carry a baseline, or be named here as one that edits nothing stored."""

from urllib.parse import urljoin

from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import resolve
from lxml import html

from search.pages.forms.editing import BASELINE, EditForm
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.people import world
from tests.people.routes import routes
from tests.search.samples import OFFICES

# By route, and by the first field that can be filled in.
EDIT_NOTHING = {
    # These create something.
    ("collections", "name"),
    ("create-token", "name"),
    ("members", "username"),
    ("add-group", "group"),
    ("invite", "role"),
    ("glossary", "term"),
    ("upload", "file"),
    ("import-template", "file"),
    ("verified-import", "file"),
    ("save-template", "title"),
    ("try-template", "question"),
    ("template-preview", "slots.A"),
    ("search", "question"),
    ("search-all", "question"),
    ("run", "question"),
    ("inbox-item", "text"),
    ("write-answer", "text"),
    ("embedded-model", "name"),
    # These ask for credentials or a confirmation.
    ("login", "username"),
    ("account", "new_password1"),
    ("erase-account", "username"),
    ("delete-collection", "confirm"),
    ("remove-source", "keep"),
}
CORRECTS_A_RUN = "edit"  # which makes a new version, and never changes one
FILLED_IN = ".//input[@name][not(@type='hidden')] | .//select[@name] | .//textarea[@name]"


def test_every_edit_form_carries_a_baseline(make_collection, api, owner, person, signed_in):
    notes = make_collection(OFFICES[:1])
    world.plant(notes, api)
    restrict(notes, "elsewhere", Audience())
    person("rita", notes)
    (run, *_), template = world.use_everything(notes, api)
    names = world.names_in(notes, run, template)
    User.objects.filter(pk=owner.pk).update(is_staff=True)
    client, without_baseline = signed_in(owner), set()
    for route in (each for each in routes() if not each.pattern.startswith(("admin/", "api/"))):
        response = client.get(path := route.path(names))
        if response.status_code != 200 or not response["Content-Type"].startswith("text/html"):
            continue
        for form in html.fromstring(f"<html>{response.text}").xpath("//form[@method='post']"):
            target = resolve(urljoin(path, form.get("action", "")).partition("?")[0]).url_name
            if (fields := form.xpath(FILLED_IN)) and BASELINE not in form.fields and target != CORRECTS_A_RUN:
                without_baseline.add((target, fields[0].name))
    assert without_baseline == EDIT_NOTHING


def test_every_form_of_the_administration_does():
    resolve("/admin/")  # the routes fill the site
    pages = admin.site._registry.values()
    assert len(pages) >= 6
    for page in pages:
        assert issubclass(page.form, EditForm), page
        assert page.change_form_template == "admin/change_form_with_baseline.html", page
