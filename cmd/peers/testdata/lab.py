"""One routed request on LangGraph for Python. Prints every message."""

import asyncio

from langchain_core.tools import BaseTool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor


async def tools(role: str) -> list[BaseTool]:
    desk = {"transport": "stdio", "command": "bin/desk", "args": [], "env": {"MCP_AGENT_ROLE": role}}
    return await MultiServerMCPClient({"desk": desk}).get_tools()


async def main() -> None:
    llm = ChatOpenAI(model="mock")
    reads, writes = await asyncio.gather(tools("reader"), tools("writer"))
    agents = [
        create_react_agent(llm, reads, name="docs_agent", prompt="You answer questions from the docs."),
        create_react_agent(llm, writes, name="ticket_agent", prompt="You file tickets."),
    ]
    prompt = "Send questions to docs_agent and tickets to ticket_agent."
    team = create_supervisor(agents, model=llm, prompt=prompt, output_mode="full_history").compile()
    state = await team.ainvoke({"messages": [("user", "Create a ticket: the SSO docs omit SCIM limits.")]})
    print(*(message.content for message in state["messages"]), sep="\n")


asyncio.run(main())
