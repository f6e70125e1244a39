"""The pages that other packages draw, and the way to another site, under the content security policy."""

import pytest
from playwright.sync_api import expect

from search.collections import actions as collections
from tests.people.provider import running


@pytest.fixture(autouse=True)
def provider(service_env):
    with running() as site:
        service_env.update(site.settings, NO_PROXY="127.0.0.1")
        yield site


def test_restricted_uploads_the_admin_site_the_api_docs_and_single_sign_on(browse, owner):
    notes = collections.create(owner, "notes")
    with browse() as page:
        page.goto("/c/notes/documents/")
        page.get_by_label("Restrict them to me and the owners").check()
        with page.expect_response("**/upload/"):
            page.set_input_files("#file-picker", {"name": "pay.txt", "mimeType": "text/plain", "buffer": b"Words."})
        expect(page.locator("#jobs")).to_contain_text("pay.txt")

        page.goto("/admin/auth/group/add/")
        expect(page.locator("#id_members_from")).to_contain_text("owner")
        page.goto("/api/v1/")
        page.get_by_text("/api/v1/account/erasure/").first.click()
        expect(page.get_by_role("button", name="Try it out")).to_be_visible()

        page.goto("/accounts/")
        page.get_by_role("button", name="Sign out").click()
        page.goto("/accounts/")
        page.get_by_role("button", name="Continue with single sign-on").click()
        expect(page.get_by_text("Signed in as ada.")).to_be_visible()
    assert notes.restrictions.get().source == "pay.txt"
