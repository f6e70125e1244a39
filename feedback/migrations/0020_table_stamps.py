from django.db import migrations

STAMPED = "'feedback_fix', 'feedback_fixsource', 'feedback_glossaryentry', 'feedback_install', 'feedback_memory', 'feedback_proxy', 'feedback_release', 'feedback_topic', 'feedback_wording'"


class Migration(migrations.Migration):
    dependencies = [("feedback", "0019_pattern_vectors"), ("search", "0017_table_stamps_and_passage_versions")]

    operations = [migrations.RunSQL(f"SELECT search_stamp_changes({STAMPED})", migrations.RunSQL.noop)]
