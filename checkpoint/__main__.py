"""`python -m checkpoint`, and the `checkpoint` command."""

import sys


def main() -> None:
    # Hooks run on every commit and every read by an agent, so they skip the argument parser.
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["hook"]:
        import gc

        # Git waits for this short process, whose imports alone would set off many collections.
        gc.set_threshold(200_000)
        from checkpoint.cli import hook

        status = hook.main(arguments)
        gc.freeze()
        sys.exit(status)
    if command == ["agent-hook"]:
        from checkpoint.cli import agent_hook

        sys.exit(agent_hook.main(arguments))
    from checkpoint.cli import main

    sys.exit(main.main(sys.argv[1:]))


if __name__ == "__main__":
    main()
