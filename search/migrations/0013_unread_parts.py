from django.apps.registry import Apps
from django.db import migrations, models


def reread_files(apps: Apps, _schema_editor: object) -> None:
    """Every parser has changed, so a file that one refused may now be read."""
    apps.get_model("search", "Document").objects.exclude(file="").update(reread_attempts=3)
    failed = apps.get_model("search", "Job").objects.filter(status="failed").exclude(file="")
    failed.update(status="queued", problem=None)


class Migration(migrations.Migration):
    dependencies = [("search", "0012_context_from_server")]

    operations = [
        migrations.AddField("document", "unread", models.JSONField(default=list)),
        migrations.AddField("job", "unread", models.JSONField(default=list)),
        migrations.RunPython(reread_files, migrations.RunPython.noop),
    ]
