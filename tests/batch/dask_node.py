"""A Dask scheduler, or with its address a worker, on loopback only. It prints its own address.

A worker prints a line whenever it starts a task.
"""

import asyncio
import sys

from distributed import Scheduler, Worker, WorkerPlugin

_HOST = "127.0.0.1"


class Announcing(WorkerPlugin):
    def transition(self, key, start, finish, **_):
        if finish == "executing":
            print("executing", flush=True)


async def main(scheduler=None):
    local = {"host": _HOST, "port": 0, "dashboard": False, "dashboard_address": f"{_HOST}:0"}
    node = Worker(scheduler, nthreads=1, **local) if scheduler else Scheduler(**local)
    async with node:
        if scheduler:
            await node.plugin_add(Announcing(), name="announcing")
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
