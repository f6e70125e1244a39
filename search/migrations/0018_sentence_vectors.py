from importlib import import_module

from django.db import migrations, models

FOR_EACH_INDEX = import_module("search.migrations.0016_inverted_file").FOR_EACH_INDEX
CREATE = """
CREATE TABLE PREFIX_sentences (passage bigint PRIMARY KEY, vectors bytea NOT NULL);
ALTER TABLE PREFIX_sentences ALTER vectors SET STORAGE EXTERNAL
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0017_table_stamps_and_passage_versions")]

    operations = [
        migrations.AddField("index", "sentences_version", models.BigIntegerField(db_default=-1)),
        migrations.RunSQL([FOR_EACH_INDEX.format(CREATE)], [FOR_EACH_INDEX.format("DROP TABLE PREFIX_sentences")]),
    ]
