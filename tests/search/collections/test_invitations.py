from django.utils import timezone

from search.collections import actions
from search.models import Role


def test_an_invitation_admits_one_person_and_is_not_spent_on_the_owner(make_collection, owner, django_user_model):
    collection = make_collection()
    mia, max_ = (django_user_model.objects.create_user(name) for name in ("mia", "max"))
    secret = actions.invite(collection, Role.CONTRIBUTOR)
    invitation = actions.find_invitation(secret)
    assert [actions.accept(invitation, user) for user in (owner, mia, max_)] == [True, True, False]
    assert list(collection.memberships.values_list("user", "role")) == [(mia.pk, Role.CONTRIBUTOR)]
    assert actions.find_invitation(secret) is None


def test_an_invitation_expires(make_collection):
    collection = make_collection()
    secret = actions.invite(collection)
    collection.invitations.update(expires=timezone.now())
    assert actions.find_invitation(secret) is None
