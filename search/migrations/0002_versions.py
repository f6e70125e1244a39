import uuid

from django.conf import settings
from django.db import migrations, models

# Each run so far is a family of its own, and no longer counts as borrowing from documents that have been deleted.
EXISTING_RUNS = """
UPDATE search_run SET family = id;
UPDATE search_run SET record_data = jsonb_set(record_data, '{borrowed}', (
    SELECT coalesce(jsonb_agg(id ORDER BY id), '[]') FROM search_document
    WHERE id IN (SELECT jsonb_array_elements_text(record_data -> 'borrowed')::bigint)
)) WHERE record_data -> 'borrowed' <> '[]';
SET CONSTRAINTS ALL IMMEDIATE
"""


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="family",
            field=models.UUIDField(default=uuid.uuid4),
        ),
        migrations.AddField(
            model_name="run",
            name="filters_carry",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="style_data",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="run",
            name="submission",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.RunSQL(EXISTING_RUNS, migrations.RunSQL.noop),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["family"], name="run_family"),
        ),
    ]
