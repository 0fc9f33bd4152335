"""The fewest lemmas that a tactic needs."""

from collections.abc import Awaitable, Callable, Sequence

_FEW = 4


async def needed(
    lemmas: Sequence[str], suffice: Callable[[Sequence[str]], Awaitable[bool]]
) -> Sequence[str]:
    """Each is left out, from the last to the first, if the others `suffice`.

    Of a long list, half is left out at a time.
    """
    pending = _parts(lemmas)
    while pending:
        part = pending.pop()
        if await suffice(fewer := [other for other in lemmas if other not in part]):
            lemmas = fewer
        elif len(part) > 1:
            pending += _parts(part)
    return lemmas


def _parts(lemmas: Sequence[str]) -> list[Sequence[str]]:
    half = len(lemmas) // 2
    return [lemmas[:half], lemmas[half:]] if len(lemmas) > _FEW else [[one] for one in lemmas]
