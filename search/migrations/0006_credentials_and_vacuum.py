import json
import re
from typing import Any

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from search import encryption

# See `search.index.dense.tune`.
ALTER_VECTOR_TABLES = """
DO $$ DECLARE name text; BEGIN
    FOR name IN
        SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename ~ '^search_ix[0-9]+_vectors$'
    LOOP
        EXECUTE 'ALTER TABLE ' || name || ' {}';
    END LOOP;
END $$
"""


def encrypt_key(apps: Any, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if row := apps.get_model("search", "LanguageModel").objects.first():
        address = re.sub(r"//[^/]*@", "//", row.base_url).partition("?")[0]
        if row.api_key or address != row.base_url:
            row.credentials = encryption.encrypt(json.dumps([row.base_url, row.api_key]))
        row.base_url, row.api_key = address, ""
        schema_editor.execute("TRUNCATE search_languagemodel")  # an update would leave the old row in the table's file
        row.save(force_insert=True)


def decrypt_key(apps: Any, schema_editor: BaseDatabaseSchemaEditor) -> None:
    row = apps.get_model("search", "LanguageModel").objects.exclude(credentials="").first()
    if row and (plaintext := encryption.decrypt(row.credentials)):
        row.base_url, row.api_key = json.loads(plaintext)
        row.save()


class Migration(migrations.Migration):
    dependencies = [("search", "0005_generator")]

    operations = [
        migrations.AddField("languagemodel", "credentials", models.TextField(blank=True)),
        migrations.RunPython(encrypt_key, decrypt_key),
        migrations.RemoveField("languagemodel", "api_key"),
        migrations.RunSQL(
            [ALTER_VECTOR_TABLES.format("SET (vacuum_index_cleanup = off)")],
            [ALTER_VECTOR_TABLES.format("RESET (vacuum_index_cleanup)")],
        ),
    ]
