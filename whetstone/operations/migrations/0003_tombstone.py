from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("operations", "0002_end_sessions")]

    operations = [
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("fingerprint", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("created", models.DateTimeField()),
            ],
        ),
    ]
