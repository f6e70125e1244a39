from django.apps.registry import Apps
from django.db import migrations


def reread_markdown(apps: Apps, _schema_editor: object) -> None:
    """All of them, since the stored text does not show which had demos or variants in HTML."""
    documents = apps.get_model("search", "Document").objects.exclude(file="")
    documents.filter(filename__iregex=r"\.(md|markdown)$").update(reread_attempts=3)


class Migration(migrations.Migration):
    dependencies = [("search", "0010_calibration_and_markdown")]

    operations = [migrations.RunPython(reread_markdown, migrations.RunPython.noop)]
