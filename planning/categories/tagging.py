from collections.abc import Collection

from household.operations.changes import Write
from household.slugs import free_slug
from planning.categories.models import Tag
from planning.matching.words import fold


def tags_made_if_new(write: Write, given: Collection[str]) -> list[str]:
    """The ids of those tags, given by id or name."""
    known = {alias: tag.id for tag in (Tag.objects.all() if given else ()) for alias in (fold(tag.name), tag.id)}
    for name in given:
        if fold(name) not in known:
            known[fold(name)] = write.create(Tag(id=free_slug(Tag, name), name=name)).id
    return sorted({known[fold(name)] for name in given})
