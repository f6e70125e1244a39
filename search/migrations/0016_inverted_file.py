from django.db import migrations, models

FOR_EACH_INDEX = """
DO $$ DECLARE prefix text; BEGIN
    FOR prefix IN
        SELECT left(tablename, -length('vectors')) FROM pg_tables
        WHERE schemaname = current_schema() AND tablename ~ '^search_ix[0-9]+_vectors$'
    LOOP
        EXECUTE replace($statements$ {} $statements$, 'PREFIX_', prefix);
    END LOOP;
END $$
"""
# See `search.index.ivf`, which takes the place of the HNSW graph.
REPLACE_GRAPH = """
DROP INDEX IF EXISTS PREFIX_graph, PREFIX_graph_ccnew, PREFIX_graph_ccold;
ALTER TABLE PREFIX_vectors RESET (vacuum_index_cleanup);
CREATE TABLE PREFIX_cells (cell integer PRIMARY KEY, centroid halfvec NOT NULL);
ALTER TABLE PREFIX_cells ALTER centroid SET STORAGE MAIN;
CREATE TABLE PREFIX_codes (
    passage bigint NOT NULL, document bigint NOT NULL,
    radius float8 NOT NULL, cell integer NOT NULL, code varbit NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.01, autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX ON PREFIX_codes (cell) INCLUDE (passage, document, radius, code);
CREATE INDEX ON PREFIX_codes (passage)
"""
DROP_INVERTED_FILE = (
    "DROP TABLE PREFIX_cells, PREFIX_codes; ALTER TABLE PREFIX_vectors SET (vacuum_index_cleanup = off)"
)
# The worker then tunes them, which builds the cells or the graph. Searches are exact until it has.
TUNE_LARGE = "UPDATE search_index SET changes = greatest(changes, passage_count) WHERE passage_count >= 8000"


class Migration(migrations.Migration):
    dependencies = [("search", "0015_consent")]

    operations = [
        migrations.AddIndex(
            "document", models.Index(fields=["collection", "date"], name="document_date", include=["id"])
        ),
        migrations.RunSQL([FOR_EACH_INDEX.format(REPLACE_GRAPH)], [FOR_EACH_INDEX.format(DROP_INVERTED_FILE)]),
        migrations.RunSQL(TUNE_LARGE, TUNE_LARGE),
    ]
