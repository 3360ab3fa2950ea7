"""FastMCP's proxy in front of the desk server, on one connection that stays open, which is its fastest form."""

import asyncio

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main() -> None:
    async with Client(StdioTransport("bin/desk", [])) as desk:
        await create_proxy(desk).run_async(show_banner=False)


asyncio.run(main())
