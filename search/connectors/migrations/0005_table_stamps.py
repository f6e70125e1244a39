from django.db import migrations

STAMPED = "'sources_webresult', 'sources_websearch'"


class Migration(migrations.Migration):
    dependencies = [("sources", "0004_documents_only"), ("search", "0017_table_stamps_and_passage_versions")]

    operations = [migrations.RunSQL(f"SELECT search_stamp_changes({STAMPED})", migrations.RunSQL.noop)]
