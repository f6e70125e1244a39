import django.db.models.deletion
from django.db import migrations, models

KINDS = ("welcome", "purchase", "sale", "refund", "exposure", "use", "benefit", "feedback", "answer")


class Migration(migrations.Migration):
    dependencies = [("feedback", "0017_store_promises")]

    operations = [
        migrations.CreateModel(
            name="Thanks",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="feedback.event",
                    ),
                ),
            ],
        ),
        migrations.AlterField(
            model_name="transfer",
            name="kind",
            field=models.CharField(choices=[(kind, kind.title()) for kind in KINDS], max_length=10),
        ),
    ]
