"""Statement files: reading, previewing, importing and undoing."""
