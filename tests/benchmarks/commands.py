"""The commands that the benchmark times, beside the imports from Pluggy."""

from tests.benchmarks.examples import invoice_file, statement_file


def command_lines(installation, doors, statement_rows):
    folder = installation.data.parent
    files = [statement_file(doors, statement_rows), invoice_file(doors)]
    statement, invoice = (folder / name for name, _ in files)
    for name, text in files:
        (folder / name).write_text(text)
    return {
        "token": ("create", "Outro", "--scope", "read"),
        "import_statement": (statement, "--account", "Extratos"),
        "import_invoice": (invoice, "--stock", "Despensa"),
        "export": (folder / "export.zip",),
        "backup": (folder / "backup",),
        "restore": (folder / "backup", "--check"),
        "rebuild": (),
        "doctor": (),
    }
