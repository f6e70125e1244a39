from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("feedback", "0006_erased_accounts"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="account",
            options={"verbose_name": "wallet", "verbose_name_plural": "wallets"},
        ),
        migrations.AlterModelOptions(
            name="entry",
            options={"ordering": ["-id"], "verbose_name": "ledger entry", "verbose_name_plural": "ledger entries"},
        ),
    ]
