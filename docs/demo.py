"""`make demo`: real commits through real hooks, in a scratch repository that is then removed."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

REPAY = """def repay(order, gateway):
    key = make_key(order.id)
    ledger.save(key, order.total)
    response = gateway.refund(order.total, key)
    return response.reference
"""
CHECKED = REPAY.replace(
    "    return", '    if response.state == "declined":\n        raise Declined\n    return'
)
CHARGE = "def charge(order, gateway):\n    return gateway.charge(order.total)\n"
RULE = "Save the idempotency key before calling the gateway; a retry once refunded twice."


def main(home):
    folder = home / "shop"
    (folder / "billing").mkdir(parents=True)
    (home / ".gitconfig").write_text("[user]\nname = Demo Author\nemail = demo@example.com\n")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"}

    def run(*command):
        print(f"\n$ {shlex.join(command)}", flush=True)
        subprocess.run(command, cwd=folder, env=env, check=True)

    def commit(files, *paragraphs):
        for name, text in files.items():
            (folder / name).write_text(text)
        subprocess.run(["git", "add", "-A"], cwd=folder, env=env, check=True)
        run("git", "commit", "-q", *(word for paragraph in paragraphs for word in ("-m", paragraph)))

    run("git", "init", "-q", "-b", "main")
    run("checkpoint", "install")
    commit({"pay.py": CHARGE}, "Add charges")
    commit({"pay.py": f"{CHARGE}\n\n{REPAY}"}, "Add refunds", f"Constraint: {RULE}")
    run("checkpoint", "note", "--gotcha", "The gateway returns 200 for declines; check the state.")
    commit({"pay.py": f"{CHARGE}\n\n{CHECKED}"}, "Raise when a refund is declined")
    commit({"pay.py": CHARGE, "billing/refund.py": CHECKED.replace("repay", "issue_refund")}, "Tidy up")
    run("checkpoint", "log", "issue_refund")
    run("checkpoint", "context", "billing/refund.py::issue_refund")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
