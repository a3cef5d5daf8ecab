import re
from datetime import datetime, timedelta

from checkpoint.store import ids


def test_a_message_id_never_changes_between_releases():
    assert ids.message_id("gotcha", "Text", "author@example.com", 1) == "0db4bca6da84"


def test_parts_do_not_run_together():
    assert ids.stable_id("ab", "c") != ids.stable_id("a", "bc")


def test_fresh_ids_differ():
    assert re.fullmatch("[0-9a-f]{12}", ids.fresh_id())
    assert ids.fresh_id() != ids.fresh_id()


def test_now_is_utc_with_microseconds():
    now = ids.now()
    assert datetime.fromisoformat(now).utcoffset() == timedelta(0)
    assert datetime.fromisoformat(now).isoformat(timespec="microseconds") == now
