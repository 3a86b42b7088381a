"""A Dask scheduler, or a worker if given a scheduler's address, that prints its own address and keeps to 127.0.0.1."""

import asyncio
import sys

from distributed import Scheduler, Worker

LOCAL = {"host": "127.0.0.1", "protocol": "tcp", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}


async def serve(scheduler=None):
    async with Worker(scheduler, nthreads=1, memory_limit="2GiB", **LOCAL) if scheduler else Scheduler(**LOCAL) as node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
