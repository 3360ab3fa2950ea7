"""A FastMCP server that knows no roles. Its arguments are stdio, late (stdio after a wait), or http or sse and HOST:PORT."""

import sys
import time
from pathlib import Path

from fastmcp import FastMCP

NOTES = Path("notes.txt")
server = FastMCP("notes")


@server.tool(annotations={"readOnlyHint": True})
def read_notes() -> str:
    """Read every note."""
    return NOTES.read_text() if NOTES.exists() else ""


@server.tool(annotations={"destructiveHint": False})
def add_note(text: str) -> str:
    """Add a note."""
    with NOTES.open("a") as notes:
        print(text, file=notes)
    return "added"


way = sys.argv[1]
if way in ("http", "sse"):
    host, port = sys.argv[2].split(":")
    server.run(transport=way, host=host, port=int(port), path="/mcp")
else:
    time.sleep(3 if way == "late" else 0)
    server.run()
