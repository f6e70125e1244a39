from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0020_table_stamps")]

    operations = [
        migrations.AddField("patternkey", "personal", models.BooleanField(db_default=False)),
        migrations.CreateModel(
            "PendingWording",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("slots", models.JSONField()),
                ("run", models.ForeignKey("search.run", models.CASCADE, related_name="+")),
                ("use", models.OneToOneField("feedback.use", models.CASCADE, related_name="+")),
                ("version", models.ForeignKey("feedback.version", models.CASCADE, related_name="+")),
            ],
        ),
    ]
