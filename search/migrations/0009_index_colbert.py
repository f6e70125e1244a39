from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0008_model_names")]

    operations = [
        migrations.AddField(
            "index", "colbert", models.CharField(blank=True, db_default="", default="", max_length=200)
        ),
    ]
