"""From the bytes of a file to its invoices and events. Plain Python: `files.read_file` is the way in."""
