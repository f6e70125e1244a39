from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0008_model_names")]

    operations = [migrations.AddField(model_name="case", name="unsure", field=models.BooleanField(db_default=False))]
