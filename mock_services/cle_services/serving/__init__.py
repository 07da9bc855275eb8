"""The ways into a world. Only `rest` imports FastAPI, and only `mcp_tools` the MCP SDK."""
