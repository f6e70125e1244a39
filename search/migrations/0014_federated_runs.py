import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0013_unread_parts")]

    operations = [
        migrations.AddField(
            "run",
            "collections",
            django.contrib.postgres.fields.ArrayField(models.BigIntegerField(), db_default=[], default=list),
        ),
        migrations.AddField("run", "projected", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("run", "web", models.BooleanField(db_default=False, default=False)),
        migrations.AddField(
            "run",
            "origin",
            models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="projections", to="search.run"
            ),
        ),
    ]
