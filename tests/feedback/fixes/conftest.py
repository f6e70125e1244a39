import pytest

HANDBOOK = [
    {"source": "rotation", "text": "The guest wifi password is changed every Monday."},
    {"source": "visitors", "text": "Visitors connect to the network Lobby using the passphrase bluebird42."},
    {"source": "oslo", "text": "Parking in Oslo is under the building, on level two. Take the lift from there."},
    {"source": "bergen", "text": "Drivers in Bergen leave their cars at the harbour garage."},
    {"source": "on", "text": "To enable two-factor sign-in, scan the code under Security."},
    {"source": "off", "text": "Only the help desk can disable two-factor sign-in."},
    {"source": "mileage", "text": "Mileage is paid at 4 crowns a kilometre."},
]


@pytest.fixture
def handbook(make_collection):
    return make_collection(HANDBOOK, public=True)


@pytest.fixture
def person(handbook, api_as, django_user_model):
    """A client for someone with that role, or with none."""
    from search.models import Role

    def person(name, role=Role.READER):
        user = django_user_model.objects.create_user(name)
        if role:
            handbook.memberships.create(user=user, role=role)
        return api_as(user)

    return person
