from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models

FORMER_DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def keep_former_default(apps: Apps, _schema_editor: object) -> None:
    """A release serves only with the encoder that it was trained on, so a collection that has one keeps that."""
    if settings.WHETSTONE_ENCODER:
        return
    trained = apps.get_model("feedback", "Release").objects.filter(
        state__in=["chosen", "waiting", "trial"],
        base_encoder=FORMER_DEFAULT,
        collection__indexes__state="live",
        collection__indexes__encoder=models.F("encoder"),
    )
    apps.get_model("search", "Collection").objects.filter(
        pk__in=trained.exclude(recipe_data={}).values("collection"), encoder=""
    ).update(encoder=FORMER_DEFAULT)


class Migration(migrations.Migration):
    dependencies = [("feedback", "0009_unsure_cases"), ("search", "0010_calibration_and_markdown")]

    operations = [migrations.RunPython(keep_former_default, migrations.RunPython.noop)]
