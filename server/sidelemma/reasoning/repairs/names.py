"""A name that is misspelt, has lost its namespace, or was renamed."""

import difflib
import re
from collections.abc import Iterator

from sidelemma.reasoning.repairs.site import NAME, Guess, Site, replacing

_UNKNOWN = re.compile(
    r"[Uu]nknown (?:constant|identifier) [`']([^`\s]+)[`']|does not contain [`']([^`\s]+)[`']"
)
_ALTERNATIVE = re.compile(r"[Ii]nvalid alternative name [`']([^`']+)[`']")


def _instead(site: Site, name: str, options: list[str], is_field: bool = False) -> Iterator[Guess]:
    written = name.rpartition(".")[2]
    pattern = rf"(?<![\w'!?])(?:{NAME}\.)*?{re.escape(written)}(?![\w'!?])"
    for match in site.finding(re.escape(written) if is_field else pattern, site.line())[:1]:
        for option in options:
            text = option.rpartition(".")[2] if is_field else option
            yield Guess(f"`{match[0]}` should be `{text}`", replacing(match, text))


def local(site: Site) -> Iterator[Guess]:
    if unknown := _UNKNOWN.search(site.problem.text):
        name = (unknown[1] or unknown[2]).partition(".")[0]
        words = set(re.findall(NAME, site.snapshot[site.fault.span])) - {name}
        yield from _instead(site, name, difflib.get_close_matches(name, sorted(words), 4, 0.4))
    elif wrong := _ALTERNATIVE.search(site.problem.text):
        expected = re.findall(r"`([^`]+)`", site.problem.text[wrong.end() :])
        yield from _instead(site, wrong[1], expected[:6])


async def declared(site: Site) -> list[Guess]:
    if not (unknown := _UNKNOWN.search(site.problem.text)):
        return []
    name = unknown[1] or unknown[2]
    options = await site.backend.near_names(site.snapshot, site.problem.offset, name)
    return list(_instead(site, name, options, is_field=bool(unknown[2])))
