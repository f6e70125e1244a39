from django.db import migrations

TRIGGER = """
CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE ON feedback_event FOR EACH ROW
WHEN ({refused}) EXECUTE FUNCTION feedback_refuse_change()
"""


class Migration(migrations.Migration):
    """An event that has lost a document's words can still lose the question of an account that is erased."""

    dependencies = [("feedback", "0005_store")]

    operations = [
        migrations.RunSQL(
            TRIGGER.format(refused="NOT NEW.blanked OR (OLD.blanked AND NEW.question <> '…')"),
            TRIGGER.format(refused="OLD.blanked OR NOT NEW.blanked"),
        )
    ]
