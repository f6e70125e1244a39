from django.apps.registry import Apps
from django.db import migrations, models

_NEEDED_OCR = "The file has no text, only images."


def reread_files(apps: Apps, _schema_editor: object) -> None:
    """Every parser has changed. Scans that waited for text recognition to be installed now have it."""
    apps.get_model("search", "Document").objects.exclude(file="").update(reread_attempts=3)
    failed = apps.get_model("search", "Job").objects.filter(status="failed").exclude(file="")
    failed.filter(problem__template__startswith=_NEEDED_OCR).update(status="queued", problem=None)


class Migration(migrations.Migration):
    dependencies = [("search", "0012_context_from_server")]

    operations = [
        migrations.AddField("document", "unread", models.JSONField(default=list)),
        migrations.AddField("job", "unread", models.JSONField(default=list)),
        migrations.RunPython(reread_files, migrations.RunPython.noop),
    ]
