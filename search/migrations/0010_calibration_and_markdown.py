from django.apps.registry import Apps
from django.db import migrations

# With that many changes an index is tuned, so it is calibrated anew even if its successor cannot be built.
RECALIBRATE = "UPDATE search_index SET calibration = calibration - 'sharpness', changes = changes + passage_count"


def reread_markdown(apps: Apps, _schema_editor: object) -> None:
    """Those whose text has the marks of a documentation generator."""
    apps.get_model("search", "Document").objects.exclude(file="").filter(
        text__regex=r"\{:? ?#|\]\(\{[%{]|(^|\n)(!!!|\?\?\?|:::)", filename__iregex=r"\.(md|markdown)$"
    ).update(reread_attempts=3)


class Migration(migrations.Migration):
    dependencies = [("search", "0009_index_colbert")]

    operations = [
        migrations.RunSQL(RECALIBRATE, migrations.RunSQL.noop),
        migrations.RunPython(reread_markdown, migrations.RunPython.noop),
    ]
