import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# The roles that exist already count without a question. A pending check would keep the indexes from being made.
_KEEP = """
INSERT INTO search_consent (collection_id, user_id, given)
SELECT id, owner_id, true FROM search_collection UNION SELECT collection_id, user_id, true FROM search_membership;
UPDATE search_groupmembership SET vouched = true;
SET CONSTRAINTS ALL IMMEDIATE
"""


def _owned_by(model: str) -> "models.ForeignKey[models.Model, models.Model]":
    return models.ForeignKey(model, django.db.models.deletion.CASCADE, related_name="consents")


class Migration(migrations.Migration):
    dependencies = [("search", "0014_federated_runs"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField("groupmembership", "vouched", models.BooleanField(db_default=False, default=False)),
        migrations.CreateModel(
            "Consent",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("given", models.BooleanField(default=True)),
                ("collection", _owned_by("search.collection")),
                ("user", _owned_by(settings.AUTH_USER_MODEL)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("collection", "user"), name="one_consent")]},
        ),
        migrations.RunSQL(_KEEP, migrations.RunSQL.noop),
    ]
