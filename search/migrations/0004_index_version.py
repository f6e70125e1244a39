from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0003_people")]

    operations = [migrations.AddField("index", "version", models.PositiveBigIntegerField(db_default=0))]
