"""Checking solutions in this process."""

from sidelemma import api


async def ranked(pool, folder, *exercises, **given):
    settings = api.Settings(**{"cache": False, "time": 2} | given)
    async with api.Models(settings) as models:
        search = api.check_steps(pool, exercises, folder / "S.md", settings, models=models)
        return [ranking async for ranking in search]


def states(solution):
    return [step.state for step in solution.steps]
