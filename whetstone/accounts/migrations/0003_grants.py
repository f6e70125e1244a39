from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

# The first sign-in makes an account and its identity in one transaction. To connect one later takes a person longer.
TOGETHER = timedelta(seconds=5)


def grant_from_today(apps: Any, _schema_editor: object) -> None:
    """Everyone gets a whole period in which to sign in again."""
    Grant, ClaimedGroup = apps.get_model("accounts", "Grant"), apps.get_model("accounts", "ClaimedGroup")
    identities = apps.get_model("socialaccount", "SocialAccount").objects.exclude(user__username="owner")
    made = set(
        identities.filter(date_joined__lt=models.F("user__date_joined") + TOGETHER).values_list("user", flat=True)
    )
    Grant.objects.bulk_create(
        Grant(user_id=user, renewed=timezone.now(), includes_account=user in made)
        for user in made.union(ClaimedGroup.objects.values_list("user", flat=True))
    )


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_claimed_groups"),
        ("socialaccount", "0006_alter_socialaccount_extra_data"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("renewed", models.DateTimeField(null=True)),
                ("includes_account", models.BooleanField(default=False)),
            ],
        ),
        migrations.RunPython(grant_from_today, migrations.RunPython.noop),
    ]
