from django.db import migrations

STAMPED = "'agents_agent'"


class Migration(migrations.Migration):
    dependencies = [("agents", "0002_draft_decisions"), ("search", "0017_table_stamps_and_passage_versions")]

    operations = [migrations.RunSQL(f"SELECT search_stamp_changes({STAMPED})", migrations.RunSQL.noop)]
