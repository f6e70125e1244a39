from django.db import migrations

STAMPED = "'accounts_token'"


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_grants"), ("search", "0017_table_stamps_and_passage_versions")]

    operations = [migrations.RunSQL(f"SELECT search_stamp_changes({STAMPED})", migrations.RunSQL.noop)]
