from django.db import migrations


class Migration(migrations.Migration):
    """Only the models' names change. Their tables stay as they are."""

    dependencies = [("search", "0007_withdrawal")]

    operations = [
        migrations.AlterModelTable("Errand", "search_errand"),
        migrations.RenameModel("Errand", "GenerationJob"),
    ]
