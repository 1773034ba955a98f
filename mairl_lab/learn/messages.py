"""How the learners of one connected group pool what they know, without showing each other a demo."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from ..core.settings import Link

Member = TypeVar("Member")


class Group(Generic[Member]):
    """Learners that can reach each other. `relays` lists the links that a question takes, from the first of them."""

    def __init__(self, members: Mapping[int, Member], relays: Sequence[Link]) -> None:
        self.members, self._relays = dict(members), relays

    def total(self, question: Callable[[Member], Any]) -> Any:
        """The sum of everyone's answers. Each adds its own to those that it has heard, and passes that back."""
        sums = {number: question(member) for number, member in self.members.items()}
        for asker, asked in reversed(self._relays):
            sums[asker] = sums[asker] + sums.pop(asked)
        (total,) = sums.values()
        return total


def groups(members: Mapping[int, Member], links: Sequence[Link]) -> list[Group[Member]]:
    """The members, split into those that the links connect."""
    found, left = [], dict(members)
    while left:
        reached, relays = [min(left)], []
        for asker in reached:
            for one, other in links:
                asked = {one: other, other: one}.get(asker)
                if asked is not None and asked not in reached:
                    reached.append(asked)
                    relays.append((asker, asked))
        found.append(Group({number: left.pop(number) for number in reached}, relays))
    return found
