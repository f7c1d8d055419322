"""From the bytes of a file to its statements. Plain Python: `files.read_file` is the way in."""
