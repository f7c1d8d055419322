from sync.statements import drafts, imports, preview

__all__ = ["drafts", "imports", "preview"]
