"""What differs between coding-agent clients: where hooks are configured, and how a hook answers."""

from collections.abc import Callable
from typing import NamedTuple

from checkpoint.model import Json

#: The committed command turns this exit status into 2, so that a crash or a missing tool never blocks.
OBJECTION = 75

#: From the event's name and a text: the JSON to print, a text to print, or None for stderr and exit 2.
Channel = Callable[[str, str], Json | str | None]


def _context(event: str, text: str) -> Json:
    # Codex drops an answer that has any other key.
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _deny(event: str, text: str) -> Json:
    denial = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": denial}


def _keyed(key: str, **fixed: str) -> Channel:
    return lambda _, text: {**fixed, key: text}


def _stdout(_: str, text: str) -> str:
    return text


def _stderr(_: str, text: str) -> None:
    return None


class Hook(NamedTuple):
    kind: str  # start, prompt, before, after, failed, stop or compact
    channel: Channel | None = None  # None where nothing reaches the model
    matcher: str = ""


class Client(NamedTuple):
    path: str  # of the file that holds its hooks
    hooks: dict[str, Hook]  # by the client's name for the event
    handler: Callable[[str, str], Json]  # from the event and the command, its item in that file
    preamble: Json = {}  # noqa: RUF012
    mcp_path: str = ""
    next_step: str = ""


_SECONDS = 10  # the client's patience; a hook keeps its own, shorter deadline
_BLOCK = _keyed("reason", decision="block")


def _nested(timeout: int) -> Callable[[str, str], Json]:
    return lambda _, command: {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _claude_style(edits: str, others: str) -> dict[str, Hook]:
    return {
        "SessionStart": Hook("start", _context),
        "UserPromptSubmit": Hook("prompt", _context),
        "PreToolUse": Hook("before", _deny, edits),
        "PostToolUse": Hook("after", _context, f"{others}|mcp__checkpoint__.*"),
        "Stop": Hook("stop", _BLOCK),
        "PreCompact": Hook("compact"),
    }


CLIENTS = {
    "claude": Client(
        ".claude/settings.json",
        _claude_style("Edit|MultiEdit|Write", "Read|Bash")
        | {"PostToolUseFailure": Hook("failed", _context, "Bash")},
        _nested(_SECONDS),
        mcp_path=".mcp.json",
        next_step="Start Claude Code again; trust this folder and the MCP server `checkpoint` if it asks.",
    ),
    "codex": Client(
        ".codex/hooks.json",
        _claude_style("Edit|Write", "Bash"),
        _nested(_SECONDS),
        mcp_path=".codex/config.toml",
        next_step="In Codex, trust this project and each of its hooks; until then it skips them silently.",
    ),
    "gemini": Client(
        ".gemini/settings.json",
        {
            "SessionStart": Hook("start", _context),
            "BeforeAgent": Hook("prompt", _context),
            "BeforeTool": Hook("before", _keyed("reason", decision="deny"), "replace|write_file"),
            "AfterTool": Hook("after", _context, "read_file|run_shell_command|mcp_checkpoint_.*"),
            "AfterAgent": Hook("stop", _BLOCK),
        },
        _nested(_SECONDS * 1000),
        mcp_path=".gemini/settings.json",
        next_step="In Gemini CLI, trust this folder; `--skip-trust` loads no hooks.",
    ),
    "cursor": Client(
        ".cursor/hooks.json",
        {
            "sessionStart": Hook("start", _keyed("additional_context")),
            "preToolUse": Hook("before", _keyed("agent_message", permission="deny"), "Write"),
            "postToolUse": Hook("after", _keyed("additional_context"), "Read|Shell"),
            "stop": Hook("stop", _keyed("followup_message")),
            "preCompact": Hook("compact"),
        },
        lambda _, command: {"command": command},
        {"version": 1},
        ".cursor/mcp.json",
        "In Cursor, trust this workspace and turn on the MCP server `checkpoint`.",
    ),
    "copilot": Client(
        ".github/hooks/checkpoint.json",
        {
            "sessionStart": Hook("start", _keyed("additionalContext")),
            "preToolUse": Hook("before", _keyed("permissionDecisionReason", permissionDecision="deny")),
            "postToolUse": Hook("after", _keyed("additionalContext")),
            "agentStop": Hook("stop", _BLOCK),
            "preCompact": Hook("compact"),
        },
        lambda _, command: {"type": "command", "bash": command, "timeoutSec": _SECONDS},
        {"version": 1},
        ".mcp.json",
        "In Copilot CLI, trust this folder. The cloud agent needs checkpoint in its own environment.",
    ),
    "windsurf": Client(
        ".windsurf/hooks.json",
        {
            "pre_write_code": Hook("before", _stderr),
            "post_read_code": Hook("after", _stderr),
            "post_run_command": Hook("after", _stderr),
        },
        lambda _, command: {"command": command},
        next_step="Windsurf has no hook for the start of a conversation; add `--agent agents-md` too.",
    ),
    "amazon-q": Client(
        ".amazonq/cli-agents/checkpoint.json",
        {
            "agentSpawn": Hook("start", _stdout),
            "userPromptSubmit": Hook("prompt", _stdout),
            "preToolUse": Hook("before", _stderr, "fs_write"),
        },
        lambda _, command: {"command": command},
        {"name": "checkpoint", "tools": ["*"]},
        ".amazonq/cli-agents/checkpoint.json",
        "Start Amazon Q with `q chat --agent checkpoint`.",
    ),
    "kiro": Client(
        ".kiro/hooks/checkpoint.json",
        {
            "SessionStart": Hook("start", _stdout),
            "UserPromptSubmit": Hook("prompt", _stdout),
            "PreToolUse": Hook("before", _stderr, "fs_write|str_replace|fs_append|delete_file"),
        },
        lambda event, command: {
            "name": f"checkpoint {event}",
            "trigger": event,
            "action": {"type": "command", "command": command},
        },
        {"version": "v1", "hooks": []},
        ".kiro/settings/mcp.json",
        "In Kiro, trust this workspace.",
    ),
}


def objects_by_status(hook: Hook) -> bool:
    return hook.channel is _stderr
