"""The fewest lemmas that a tactic needs."""

from collections.abc import Awaitable, Callable, Sequence


async def needed(
    lemmas: Sequence[str], suffice: Callable[[Sequence[str]], Awaitable[bool]]
) -> Sequence[str]:
    """Each is left out in turn, from the last to the first, if the others `suffice`."""
    for lemma in lemmas[::-1]:
        if await suffice(fewer := [other for other in lemmas if other != lemma]):
            lemmas = fewer
    return lemmas
