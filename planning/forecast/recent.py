"""The last months' rows, arranged so that no question has to go through them all."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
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
    clues: frozenset[Clue]
    names: frozenset[frozenset[str]]  # the words of each name and description
    words: frozenset[str]

    @classmethod
    def of(cls, rows: list[Seen]) -> "_Pile":
        rows = _sharing_texts(sorted(rows, key=attrgetter("amount", "id")))
        names = frozenset(map(naming_words, set(chain.from_iterable(map(_TEXTS, rows)))))
        return cls(rows, frozenset(chain.from_iterable(map(_CLUES, rows))), names, frozenset().union(*names))


@dataclass(frozen=True, slots=True)
class Recent:
    piles: Mapping[str, _Pile]
    flows: Counter[Flow]  # what they add up to, without instalments

    @classmethod
    def of(cls, rows: Iterable[Seen]) -> "Recent":
        by_merchant = defaultdict(list)
        for row in rows:
            by_merchant[row.merchant].append(row)
        piles = {merchant: _Pile.of(theirs) for merchant, theirs in by_merchant.items()}
        return cls(piles, flows_of(chain.from_iterable(by_merchant.values())))

    def replacing(self, merchants: Set[str], fresh: "Recent") -> "Recent":
        flows = self.flows.copy()
        flows.subtract(flows_of(row for name in merchants & self.piles.keys() for row in self.piles[name].rows))
        flows.update(fresh.flows)
        return Recent(
            {name: pile for name, pile in self.piles.items() if name not in merchants} | {**fresh.piles}, flows
        )

    def __iter__(self) -> Iterator[Seen]:
        return chain.from_iterable(pile.rows for pile in self.piles.values())

    def having(self, clue: Clue) -> Iterator[Seen]:
        piles = (pile for pile in self.piles.values() if clue in pile.clues)
        return (row for pile in piles for row in pile.rows if clue in _CLUES(row))

    def resembling(self, clues: Set[Clue], words: Set[str], least: int, most: int) -> Iterator[Seen]:
        """Between those amounts, of each merchant that has one of the clues, or a name with about those words."""
        for rows, their_clues, names, their_words in self.piles.values():
            if not their_clues.isdisjoint(clues) or (
                not their_words.isdisjoint(words) and any(one_within_other(words, name) for name in names)
            ):
                yield from rows[bisect_left(rows, least, key=_AMOUNT) : bisect_right(rows, most, key=_AMOUNT)]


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
