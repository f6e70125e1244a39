import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models


def reread_json_lines(apps: Apps, _schema_editor: object) -> None:
    """Their files are not stored, but the next sync can hand them in again."""
    entries = apps.get_model("sources", "Entry").objects.filter(name__iendswith=".jsonl").exclude(digest="")
    entries.update(digest="stale", version={})


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0008_withdrawal"),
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
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="departures", to="search.collection"
                    ),
                ),
            ],
        ),
        migrations.RunPython(reread_json_lines, migrations.RunPython.noop),
    ]
