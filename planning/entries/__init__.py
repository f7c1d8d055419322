"""The household view: each event once, with the household's decisions on top."""
