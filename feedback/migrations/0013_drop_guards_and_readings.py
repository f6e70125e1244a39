from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("feedback", "0012_stored_corrections")]

    operations = [migrations.DeleteModel(name="Reading"), migrations.DeleteModel(name="RegressionQuery")]
