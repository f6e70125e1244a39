from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0002_withdrawal"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="branch",
            field=models.CharField(blank=True, max_length=250),
        ),
        migrations.AddField(
            model_name="source",
            name="commit",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="source",
            name="credentials",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="source",
            name="forge",
            field=models.CharField(
                blank=True,
                choices=[
                    ("github", "GitHub"),
                    ("gitlab", "GitLab"),
                    ("gitea", "Gitea, Forgejo"),
                    ("bitbucket", "Bitbucket"),
                    ("azure", "Azure DevOps"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="source",
            name="paths",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
