"""The MCP server. Nothing else imports `mcp`."""
