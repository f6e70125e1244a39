from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0021_personal_and_pending_wordings")]

    operations = [
        migrations.AddIndex(
            "vote", models.Index(fields=["user", "collection", "by_agent", "topic"], name="vote_topics_of_voter")
        )
    ]
