import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models


def fetch_again(apps: Apps, _schema_editor: object) -> None:
    """JSON Lines files are not stored, so the next sync decodes them anew. It reads pages' robots tags anew too."""
    entries = apps.get_model("sources", "Entry").objects.exclude(digest="")
    entries.filter(name__iendswith=".jsonl").update(digest="stale", version={})
    entries.filter(source__kind="site").update(version={})


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0007_withdrawal"),
        ("sources", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="folders",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.CreateModel(
            name="Departure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("left", models.DateTimeField(default=django.utils.timezone.now)),
                ("missing", models.BooleanField(default=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="departures", to="search.collection"
                    ),
                ),
            ],
        ),
        migrations.RunPython(fetch_again, migrations.RunPython.noop),
    ]
