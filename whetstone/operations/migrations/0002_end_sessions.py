from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial"), ("sessions", "0001_initial")]

    # Earlier backups hold the keys of these sessions.
    operations = [migrations.RunSQL("DELETE FROM django_session", migrations.RunSQL.noop)]
