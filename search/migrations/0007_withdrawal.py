import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def reread_decoded_files(apps: Apps, _schema_editor: object) -> None:
    """Text in a wrongly detected encoding always has characters beyond ASCII."""
    beyond_ascii = r"[^\x01-\x7f]"
    apps.get_model("search", "Document").objects.exclude(file="").filter(
        models.Q(text__regex=beyond_ascii) | models.Q(title__regex=beyond_ascii),
        filename__iregex=r"\.(csv|tsv|epub|x?html?|md|markdown|log|te?xt)$",
    ).update(reread_attempts=3)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("search", "0006_credentials_and_vacuum"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="fingerprint",
                        serialize=False,
                        to="search.document",
                    ),
                ),
                ("shingles", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="PassageAlias",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("former", models.TextField()),
                ("current", models.TextField()),
            ],
        ),
        migrations.AlterModelOptions(
            name="restriction",
            options={"ordering": ["-undecided", "source", "prefix"]},
        ),
        migrations.RemoveConstraint(
            model_name="restriction",
            name="one_restriction",
        ),
        migrations.AddField(
            model_name="document",
            name="charset",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="document",
            name="reread_attempts",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="document",
            name="withdrawal",
            field=models.CharField(
                blank=True,
                choices=[("vanished", "Gone from its source"), ("unreadable", "Its new version could not be read")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="withdrawn",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="charset",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="job",
            name="earlier",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="job",
            name="size",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="restriction",
            name="follows",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="restriction",
            name="undecided",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("withdrawn__isnull", False)), fields=["collection"], name="document_withdrawn"
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("reread_attempts__gt", 0)), fields=["collection"], name="document_to_reread"
            ),
        ),
        migrations.AddConstraint(
            model_name="restriction",
            constraint=models.UniqueConstraint(
                fields=("collection", "source", "prefix", "undecided", "follows"), name="one_restriction"
            ),
        ),
        migrations.AddField(
            model_name="passagealias",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="aliases", to="search.document"
            ),
        ),
        migrations.RunPython(reread_decoded_files, migrations.RunPython.noop),
    ]
