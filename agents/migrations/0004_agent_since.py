from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("agents", "0003_table_stamps")]

    operations = [migrations.AddField("agent", "since", models.DateTimeField(null=True))]
