from django.apps.registry import Apps
from django.db import migrations, models


def leave_the_default_to_the_server(apps: Apps, _schema_editor: object) -> None:
    """A server that does not tell its context size still gets 4,096 tokens."""
    apps.get_model("search", "LanguageModel").objects.filter(context_tokens=4096).update(context_tokens=None)


class Migration(migrations.Migration):
    dependencies = [("search", "0011_reread_markdown")]

    operations = [
        migrations.AlterField("languagemodel", "context_tokens", models.PositiveIntegerField(blank=True, null=True)),
        migrations.RunPython(leave_the_default_to_the_server, migrations.RunPython.noop),
    ]
