"""Loogle and LeanSearch. Both are opt-in, and a failure of either is only a tool's error."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import httpx2
from pydantic import Field

from sidelemma import __version__
from sidelemma.jobs.prove.rules.tools.context import Access
from sidelemma.jobs.prove.rules.tools.tool import Arguments, Tool, tools
from sidelemma_lean.errors import SidelemmaError
from sidelemma_prompts import clipped

_SECONDS = 15
_MOST_FOUND = 12


class _Query(Arguments):
    query: str = Field(min_length=1, max_length=1_000)


async def _ask(address: str, read: Callable[[Any], Iterable[str]], **request: Any) -> str:
    headers = {"User-Agent": f"sidelemma/{__version__}"}
    try:
        async with asyncio.timeout(_SECONDS), httpx2.AsyncClient(timeout=None) as client:
            response = await client.request(url=address, headers=headers, **request)
        found = list(read(response.raise_for_status().json()))[:_MOST_FOUND]
    except (
        httpx2.HTTPError,
        httpx2.InvalidURL,
        TimeoutError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        why = type(error).__name__
        raise SidelemmaError(f"The service gave no answer ({why}). Search locally.") from None
    return "\n".join(clipped(" ".join(line.split()), 400) for line in found) or "Nothing was found."


def _of_loogle(answer: Any) -> Iterable[str]:
    if "error" in answer:
        return [str(answer["error"]), *(f"Try: {s}" for s in answer.get("suggestions") or [])]
    return [f"{hit['name']} {hit['type']} -- {hit.get('module', '')}" for hit in answer["hits"]]


def _of_leansearch(answer: Any) -> Iterable[str]:
    results = [entry["result"] for entry in answer[0]]
    return [f"{'.'.join(map(str, one['name']))} : {one.get('type', '')}" for one in results]


async def loogle(access: Access, given: _Query) -> str:
    """Search Mathlib by constants and patterns, as in `Real.sqrt, _ * _ ≤ _`.

    What it finds may not be imported here.
    """
    return await _ask(access.loogle, _of_loogle, method="GET", params={"q": given.query})


async def leansearch(access: Access, given: _Query) -> str:
    """Search Mathlib in plain English. What it finds may not be imported here."""
    body = {"query": [given.query], "num_results": _MOST_FOUND}
    return await _ask(access.leansearch, _of_leansearch, method="POST", json=body)


def tools_for(access: Access) -> tuple[Tool[Access], ...]:
    chosen = [(loogle, access.loogle), (leansearch, access.leansearch)]
    offered = tools(*(function for function, address in chosen if address))
    return tuple(replace(tool, is_remote=True) for tool in offered)
