import django.contrib.postgres.fields
import django.db.models.deletion
import pgvector.django.vector
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("feedback", "0014_glossary"),
        ("search", "0010_calibration_and_markdown"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="InboxEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("visitor", models.CharField(blank=True, max_length=64)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("disliked", "Thumbs-down"),
                            ("corrected", "Reader's correction"),
                            ("rejected", "Not what I asked"),
                            ("unanswered", "No answer"),
                            ("unsure", "Unsure answer"),
                        ],
                        max_length=10,
                    ),
                ),
                ("question", models.TextField()),
                ("key", models.CharField(max_length=64)),
                ("encoder", models.CharField(max_length=200)),
                ("vector", pgvector.django.vector.VectorField()),
                ("created", models.DateTimeField()),
                ("compared", models.DateTimeField()),
                ("announced", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("people_served", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="InboxSettlement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("accept", "The correction now holds for everyone."),
                            ("verify", "The passage is now the verified answer."),
                            ("write", "The written answer is now the verified answer."),
                            ("detach", "That question no longer gets that answer."),
                            ("dismiss", "Dismissed. It comes back if someone new complains."),
                            ("renew", "The answer is served again."),
                            ("retire", "The answer is retired."),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "fixes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="case",
            name="filed",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(condition=models.Q(("filed", False)), fields=["collection"], name="case_unfiled"),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="case",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.case"),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
            ),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="event",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.event"),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="fix",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="feedback.fix"
            ),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="proposal",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.fix"
            ),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="run",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.run"),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="inboxitem",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
            ),
        ),
        migrations.AddField(
            model_name="inboxitem",
            name="stale_fix",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="inbox_item", to="feedback.fix"
            ),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="feedback.inboxitem"
            ),
        ),
        migrations.AddField(
            model_name="inboxsettlement",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="settlements", to="feedback.inboxitem"
            ),
        ),
        migrations.AddField(
            model_name="inboxsettlement",
            name="user",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="inboxentry",
            name="settlement",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="entries",
                to="feedback.inboxsettlement",
            ),
        ),
        migrations.AddIndex(
            model_name="inboxentry",
            index=models.Index(fields=["collection", "key"], name="inbox_entry_key"),
        ),
        # The next refresh files the cases that are stored.
        migrations.RunSQL("UPDATE feedback_memory SET changes = changes + 1", migrations.RunSQL.noop),
    ]
