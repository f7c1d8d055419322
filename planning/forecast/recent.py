"""The last months' rows, arranged so that no question has to go through them all."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass
from datetime import date
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from planning.forecast.plans import Seen, naming_words
from planning.matching.words import one_within_other

# A row's amount, kind, category, merchant, document or other account.
Clue = int | str
# An account, a currency, a kind and a day.
Flow = tuple[str, str, str, date]

_OWN = Seen._fields.index("currency")  # the fields before it tell rows apart
_AMOUNT = attrgetter("amount")
_CLUES = attrgetter("amount", "kind", "category", "merchant", "document", "other_account_id")
_TEXTS = attrgetter("name", "description")
_FLOW = attrgetter("account_id", "currency", "kind", "day")


class _Pile(NamedTuple):
    """One merchant's."""

    rows: list[Seen]  # by amount
    names: frozenset[frozenset[str]]  # the words of each name and description

    @classmethod
    def of(cls, rows: list[Seen]) -> "_Pile":
        rows = _sharing_texts(sorted(rows, key=attrgetter("amount", "id")))
        return cls(rows, frozenset(map(naming_words, set(chain.from_iterable(map(_TEXTS, rows))))))

    def clues(self) -> set[Clue]:
        """With the words of its names."""
        return set(chain(*map(_CLUES, self.rows), *self.names))


@dataclass(frozen=True, slots=True)
class Recent:
    piles: dict[str, _Pile]
    holders: dict[Clue, tuple[str, ...]]  # the merchants that have each clue or word
    flows: Counter[Flow]  # what the rows add up to, without instalments

    @classmethod
    def of(cls, rows: Collection[Seen]) -> "Recent":
        by_merchant, holders = defaultdict(list), defaultdict(list)
        for row in rows:
            by_merchant[row.merchant].append(row)
        piles = {merchant: _Pile.of(by_merchant[merchant]) for merchant in sorted(by_merchant)}
        for merchant, pile in piles.items():
            for clue in pile.clues():
                holders[clue].append(merchant)
        return cls(piles, {clue: tuple(merchants) for clue, merchants in holders.items()}, flows_of(rows))

    def replacing(self, merchants: Set[str], fresh: "Recent") -> "Recent":
        """Other threads may still be reading this one, so it is left as it is."""
        piles, holders, flows = self.piles.copy(), self.holders.copy(), self.flows.copy()
        stale = [piles.pop(merchant) for merchant in merchants if merchant in piles]
        for clue in set(fresh.holders).union(*(pile.clues() for pile in stale)):
            others = [merchant for merchant in holders.pop(clue, ()) if merchant not in merchants]
            if now := sorted([*others, *fresh.holders.get(clue, ())]):
                holders[clue] = tuple(now)
        flows.subtract(flows_of(row for pile in stale for row in pile.rows))
        flows.update(fresh.flows)
        return Recent(piles | fresh.piles, holders, flows)

    def __iter__(self) -> Iterator[Seen]:
        return chain.from_iterable(pile.rows for pile in self.piles.values())

    def having(self, clue: Clue) -> Iterator[Seen]:
        return (row for name in self._holding([clue]) for row in self.piles[name].rows if clue in _CLUES(row))

    def matching(self, clues: Iterable[Clue], words: Set[str], sizes: tuple[int, int] | None) -> Iterator[Seen]:
        """Between those amounts, of each merchant that has one of the clues, or a name with about those words."""
        sure = self._holding(clues)
        for merchant in sure | self._holding(words):
            rows, names = self.piles[merchant]
            if merchant in sure or any(one_within_other(words, name) for name in names):
                start = bisect_left(rows, sizes[0], key=_AMOUNT) if sizes else 0
                yield from rows[start : bisect_right(rows, sizes[1], key=_AMOUNT) if sizes else None]

    def _holding(self, clues: Iterable[Clue]) -> set[str]:
        return {merchant for clue in clues for merchant in self.holders.get(clue, ())}


def _sharing_texts(rows: list[Seen]) -> list[Seen]:
    """The database gives each row its own copy of every text, which would be most of what is kept."""
    alike: dict[tuple[object, ...], tuple[object, ...]] = {}
    return [Seen._make(row[:_OWN] + alike.setdefault(rest := row[_OWN:], rest)) for row in rows]


def flows_of(rows: Iterable[Seen]) -> Counter[Flow]:
    flows: dict[Flow, int] = defaultdict(int)
    for row in rows:
        if not row.is_installment:
            flows[_FLOW(row)] += row.amount
    return Counter(flows)
