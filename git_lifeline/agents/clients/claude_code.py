"""Claude Code."""

from git_lifeline.agents.clients.client import AGENT_COMMANDS, Client, Hook, HookProtocol, Permissions, Server


class _Hooks(HookProtocol):
    file = ".claude/settings.json"
    personal_file = ".claude/settings.local.json"
    hooks = (
        Hook("SessionStart", "start"),
        Hook("SubagentStart", "subagent"),
        Hook("PreToolUse", "tool", "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"),
        Hook("Stop", "stop"),
    )


CLIENT = Client(
    name="claude-code",
    hooks=_Hooks(),
    # Without alwaysLoad, the first request does not wait for the server.
    servers=[Server(".mcp.json", options={"type": "stdio", "alwaysLoad": True})],
    permissions=Permissions(
        ".claude/settings.json",
        {
            ("permissions", "allow"): (
                *(f"Bash({command}:*)" for command in AGENT_COMMANDS),
                "mcp__lifeline",
            ),
            # It would give up on the server after 5 seconds, which a busy machine can need.
            ("env", "MCP_CONNECT_TIMEOUT_MS"): "15000",
        },
    ),
    rules_file="CLAUDE.md",
    personal_rules_file="CLAUDE.local.md",
    rules_hide="AGENTS.md",
)
