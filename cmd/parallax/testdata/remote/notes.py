"""A FastMCP server that knows no roles. With HOST:PORT it serves HTTP, and otherwise stdio."""

import sys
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


if len(sys.argv) > 1:
    host, port = sys.argv[1].split(":")
    server.run(transport="http", host=host, port=int(port))
else:
    server.run()
