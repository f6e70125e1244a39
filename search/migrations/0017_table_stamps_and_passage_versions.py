import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

FUNCTIONS = """
CREATE FUNCTION search_restamp() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE search_tablestamp SET stamp = random() * 1e15
    WHERE id = (SELECT id FROM search_tablestamp WHERE name = TG_TABLE_NAME LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO search_tablestamp (name, stamp) VALUES (TG_TABLE_NAME, random() * 1e15);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION search_stamps() RETURNS json VOLATILE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT coalesce(json_object_agg(name, stamp), '{}')
        FROM (SELECT name, sum(stamp) AS stamp FROM search_tablestamp GROUP BY name) AS sums
    );
END $$;

CREATE FUNCTION search_stamp_changes(VARIADIC tables text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE watched text;
BEGIN
    FOREACH watched IN ARRAY tables LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER restamp AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON %I '
            'EXECUTE FUNCTION search_restamp()', watched
        );
        INSERT INTO search_tablestamp (name, stamp) VALUES (watched, random() * 1e15);
    END LOOP;
END $$;

SELECT search_stamp_changes(
    'auth_user', 'auth_user_groups', 'search_collection', 'search_consent', 'search_document', 'search_groupmembership',
    'search_index', 'search_job', 'search_languagemodel', 'search_membership', 'search_restriction',
    'search_restriction_groups', 'search_restriction_users'
)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("search", "0016_inverted_file"),
    ]

    operations = [
        migrations.CreateModel(
            name="TableStamp",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                ("stamp", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="passages",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="record_numbers",
            field=models.BinaryField(db_default=b"", default=b""),
        ),
        migrations.AlterField(
            model_name="passage",
            name="index",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name="passages", to="search.index"
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="created",
            field=models.DateTimeField(default=django.utils.timezone.now, editable=False),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["updated"], name="document_updated"),
        ),
        migrations.AddIndex(model_name="run", index=models.Index(fields=["created"], name="run_created")),
        migrations.RunSQL(FUNCTIONS, "DROP FUNCTION search_restamp, search_stamps, search_stamp_changes CASCADE"),
    ]
