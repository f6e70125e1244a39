from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0020_table_stamps")]

    operations = [migrations.AddField("patternkey", "personal", models.BooleanField(db_default=False))]
