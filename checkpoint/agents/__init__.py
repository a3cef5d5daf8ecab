"""One adapter per coding-agent client, and the MCP server."""
