from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0004_index_version")]

    operations = [
        migrations.AddField(
            "collection", "generator", models.CharField(blank=True, db_default="", default="", max_length=200)
        ),
        migrations.CreateModel(
            "Errand",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("brief", models.JSONField()),
                ("taken", models.BooleanField(default=False)),
                ("reply", models.JSONField(null=True)),
            ],
        ),
        # Its rows hold passages for a few seconds, and have no place in the write-ahead log.
        migrations.RunSQL("ALTER TABLE search_errand SET UNLOGGED", migrations.RunSQL.noop),
    ]
