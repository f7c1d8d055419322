from typing import Any

from django.db import migrations, models


def fill_in(apps: Any, schema_editor: Any) -> None:
    """An edit was made when it was last written, and in the currency that its row is shown in."""
    edits, entries = apps.get_model("planning", "Edit").objects, apps.get_model("planning", "Entry").objects
    edits.update(made=models.F("revision"))
    amounts = edits.filter(field__in=("amount_minor", "split"))
    shown = entries.filter(row_id__in=amounts.values("row_id"))
    for currency in set(shown.values_list("currency", flat=True)):
        amounts.filter(row_id__in=shown.filter(currency=currency).values("row_id")).update(currency=currency)


class Migration(migrations.Migration):
    dependencies = [
        ("planning", "0006_wide_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="edit",
            name="currency",
            field=models.CharField(blank=True, db_default="", default="", max_length=10),
        ),
        migrations.AddField(
            model_name="edit",
            name="made",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="edit",
            index=models.Index(condition=models.Q(("part", -4)), fields=["row_id"], name="edit_of_plans"),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
