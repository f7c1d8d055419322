from sync.statements import drafts, history, imports, preview

__all__ = ["drafts", "history", "imports", "preview"]
