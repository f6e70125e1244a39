from django.apps.registry import Apps
from django.db import migrations, models


def keep_to_documents(apps: Apps, _schema_editor: object) -> None:
    """Whoever chose these folders knew that their code, data, mail and archives were not read. Those hold secrets."""
    apps.get_model("sources", "Source").objects.filter(kind="folder").update(documents_only=True)


class Migration(migrations.Migration):
    dependencies = [("sources", "0003_git")]

    operations = [
        migrations.AddField("source", "documents_only", models.BooleanField(default=False)),
        migrations.RunPython(keep_to_documents, migrations.RunPython.noop),
    ]
