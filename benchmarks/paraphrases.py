"""What `search --semantic` adds on queries that avoid an entry's own words.

    python benchmarks/paraphrases.py REPOSITORY

The lessons and queries are model-written. They are committed on top of a clone of the repository, whose own
history supplies the wrong answers.
"""

import json
import subprocess
import sys
import tempfile

CASES = {
    "A retry once refunded the customer twice": "money paid back a second time",
    "The gateway returns 200 for declined cards": "payment rejected but the status looks successful",
    "Timestamps are stored in UTC, never in local time": "which timezone do dates use in the database",
    "Hold the mutex while you touch the queue": "locking needed for concurrent access to pending jobs",
    "Never log passwords or tokens": "credentials leaking into diagnostic output",
    "The cache must be flushed after a schema migration": "stale data once the tables are altered",
    "Amounts are integer cents": "floating point rounding of prices",
    "Uploads over 10 MB are rejected by the proxy": "big attachments fail",
    "Emails are compared case-insensitively": "login with capital letters in the address",
    "Close the cursor or the pool runs dry": "database connections exhausted",
    "Webhooks can arrive out of order": "notifications delivered in the wrong sequence",
    "Deleting a user must also delete their sessions": "removed account still logged in",
    "Back off exponentially when the API answers 429": "handling rate limits",
    "File names may hold any byte but NUL": "non-unicode paths crash",
    "Escape every value that goes into HTML": "cross-site scripting protection",
    "The nightly job must be safe to run twice": "is the cron task idempotent",
    "Page with a keyset, since OFFSET scans the table": "slow pagination on later results",
    "Tests must not depend on the wall clock": "flaky specs around midnight",
    "Old mobile clients still send the v1 payload": "backwards compatibility for phone apps",
    "Write to a temporary file, then rename it": "atomic save to avoid corruption on a crash",
}
TOP = 5


def main(source):
    with tempfile.TemporaryDirectory() as clone:

        def run(*command):
            return subprocess.run(command, cwd=clone, check=True, capture_output=True).stdout

        subprocess.run(["git", "clone", "-q", source, clone], check=True)
        author = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
        for lesson in CASES:
            run("git", *author, "commit", "--allow-empty", "-m", f"Learn\n\nGotcha: {lesson}")
        for flags in ((), ("--semantic",)):
            hits = 0
            for lesson, query in CASES.items():
                out = run(
                    sys.executable, "-m", "checkpoint", "search", query, "--json", f"--limit={TOP}", *flags
                )
                hits += any(e["text"] == lesson for c in json.loads(out)["checkpoints"] for e in c["entries"])
            print(f"search {' '.join(flags)}: {hits} of {len(CASES)} among the first {TOP}")


if __name__ == "__main__":
    main(*sys.argv[1:])
