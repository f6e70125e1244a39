from django.db import migrations


class Migration(migrations.Migration):
    """Only the models' names change. Their tables stay as they are."""

    dependencies = [("feedback", "0007_ledger_names")]

    operations = [
        migrations.AlterModelTable("Topic", "feedback_topic"),
        migrations.RenameModel("Topic", "LoggedQuery"),
        migrations.AlterModelTable("Remedy", "feedback_remedy"),
        migrations.RenameModel("Remedy", "Correction"),
        migrations.AlterModelTable("Proxy", "feedback_proxy"),
        migrations.RenameModel("Proxy", "AgentWeight"),
        migrations.AlterModelTable("Guard", "feedback_guard"),
        migrations.RenameModel("Guard", "RegressionQuery"),
        migrations.AlterModelTable("Flywheel", "feedback_flywheel"),
        migrations.RenameModel("Flywheel", "TrainingConfig"),
        migrations.AlterModelTable("Draft", "feedback_draft"),
        migrations.RenameModel("Draft", "TeamAssignment"),
        migrations.AlterModelTable("Cue", "feedback_cue"),
        migrations.RenameModel("Cue", "PatternKey"),
    ]
