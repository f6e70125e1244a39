from django.test import Client
from django.views.defaults import server_error


def test_error_pages_are_the_sites_own(olive):
    assert "There is nothing here" in olive.get("/nowhere/").text
    assert "Only an operator" in olive.get("/settings/").text
    assert "That form has expired" in Client(enforce_csrf_checks=True).post("/collections/").text


def test_the_fault_page_needs_no_database(rf):
    assert "Something went wrong" in server_error(rf.get("/")).text


def test_a_fragment_whose_sign_in_has_lapsed_redirects_the_whole_page(client, notes):
    assert client.get("/c/notes/jobs/", headers={"HX-Request": "true"})["HX-Redirect"].startswith("/accounts/login/")
