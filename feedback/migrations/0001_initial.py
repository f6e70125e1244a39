import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import pgvector.django.vector
from django.conf import settings
from django.db import migrations, models

APPEND_ONLY = """
CREATE FUNCTION feedback_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'The feedback log is append-only.' USING ERRCODE = 'integrity_constraint_violation'; END $$;
CREATE TRIGGER append_only BEFORE UPDATE ON feedback_event FOR EACH ROW
WHEN (OLD.blanked OR NOT NEW.blanked) EXECUTE FUNCTION feedback_refuse_change()
"""


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("search", "0002_versions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="search.collection",
                    ),
                ),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("voted", models.PositiveBigIntegerField(default=0)),
                ("digested", models.PositiveBigIntegerField(default=0)),
                ("trust", models.JSONField(default=dict)),
                ("proof", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("visitor", models.CharField(blank=True, max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.CharField(
                        choices=[("person", "Person"), ("agent", "Agent"), ("template", "Template")],
                        default="person",
                        max_length=10,
                    ),
                ),
                ("seen", models.UUIDField()),
                ("family", models.UUIDField()),
                ("release", models.CharField(blank=True, max_length=64)),
                ("question", models.TextField()),
                ("query", models.TextField()),
                ("stage", models.CharField(max_length=10)),
                ("kind", models.CharField(max_length=20)),
                ("edit", models.CharField(blank=True, max_length=32)),
                ("data", models.JSONField(default=dict)),
                ("target", models.TextField(blank=True)),
                ("position", models.PositiveSmallIntegerField(null=True)),
                ("document", models.BigIntegerField(null=True)),
                ("source", models.TextField(blank=True)),
                ("quote", models.TextField(blank=True)),
                ("shown", models.JSONField(default=list)),
                (
                    "documents",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("blanked", models.BooleanField(default=False)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
                    ),
                ),
                (
                    "retracts",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retraction",
                        to="feedback.event",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="search.run"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("text", models.TextField()),
                ("terms", models.JSONField()),
                ("encoder", models.CharField(max_length=200)),
                ("vector", pgvector.django.vector.VectorField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Remedy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("visitor", models.CharField(blank=True, max_length=64)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
                    ),
                ),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="feedback.event"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="remedies", to="feedback.topic"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("visitor", models.CharField(blank=True, max_length=64)),
                ("passage", models.BigIntegerField()),
                ("value", models.FloatField()),
                ("score", models.FloatField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.document"
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="votes", to="feedback.event"
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="votes", to="feedback.topic"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("visitor", models.CharField(blank=True, max_length=64)),
                ("family", models.UUIDField()),
                ("question", models.TextField()),
                ("stage", models.CharField(blank=True, max_length=10)),
                ("corrections", models.PositiveIntegerField(default=0)),
                ("disliked", models.BooleanField(default=False)),
                ("unanswered", models.BooleanField(default=False)),
                ("changes", models.PositiveIntegerField(default=1)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="search.collection"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["family"], name="case_family"),
                    models.Index(condition=models.Q(("changes__gt", 0)), fields=["collection"], name="case_due"),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["collection", "-id"], name="event_log"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["family"], name="event_family"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("user", None)), fields=["visitor"], name="event_visitor"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=django.contrib.postgres.indexes.GinIndex(fields=["documents"], name="event_documents"),
        ),
        migrations.AddConstraint(
            model_name="topic",
            constraint=models.UniqueConstraint(fields=("collection", "digest"), name="one_topic_a_question"),
        ),
        migrations.RunSQL([APPEND_ONLY], "DROP FUNCTION feedback_refuse_change CASCADE"),
    ]
