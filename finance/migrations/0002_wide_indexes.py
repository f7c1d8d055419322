from django.db import migrations

import finance.indexes


class Migration(migrations.Migration):
    dependencies = [
        ("finance", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="transaction",
            name="transaction_by_date",
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=finance.indexes.WideIndex(
                carries=["description", "category", "origin", "status", "direction", "currency", "amount_minor"],
                fields=["date", "account", "id"],
                name="transaction_by_date",
            ),
        ),
    ]
