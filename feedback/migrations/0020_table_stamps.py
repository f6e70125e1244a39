from django.db import migrations

# The memory's counters move with all feedback, and only what it has learned is cached.
STAMP = """
SELECT search_stamp_changes(
    'feedback_fix', 'feedback_fixsource', 'feedback_glossaryentry', 'feedback_install', 'feedback_memory',
    'feedback_proxy', 'feedback_release', 'feedback_topic', 'feedback_wording'
);
CREATE OR REPLACE TRIGGER restamp AFTER INSERT OR UPDATE OF trust, proof OR DELETE OR TRUNCATE ON feedback_memory
EXECUTE FUNCTION search_restamp()
"""


class Migration(migrations.Migration):
    dependencies = [("feedback", "0019_pattern_vectors"), ("search", "0017_table_stamps_and_passage_versions")]

    operations = [migrations.RunSQL(STAMP, migrations.RunSQL.noop)]
