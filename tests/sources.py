"""Source text for tests that need functions with some substance."""

REFUND = """def issue_refund(order, gateway):
    key = make_key(order.id)
    ledger.save(key, order.total)
    response = gateway.refund(order.total, key)
    if response.state == "declined":
        raise Declined(order.id)
    return response.reference
"""
EXPORT = """def export_rows(table, stream):
    header = ",".join(table.columns)
    stream.write(header)
    for row in table.rows:
        stream.write(",".join(row))
    stream.flush()
"""
REWRITTEN = """def issue_refund(order, gateway):
    job = Job("refund", order)
    job.deadline = clock.now() + HOUR
    queue.push(job)
    metrics.count("queued")
    return job.ticket
"""
BOTH = f"{REFUND}\n\n{EXPORT}"
RULE = "Save the key before calling the gateway"
WITH_RULE = f"Add refunds\n\nConstraint: {RULE}"


def method(function, owner):
    return f"class {owner}:\n" + "".join(f"    {line}\n" for line in function.splitlines())
