import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import requests

from benchmarks.driver import Server
from tests.support import Visitor, blobs_bytes

USERS, SECONDS = 10, 60


def test_ten_users_drag_for_a_minute(tmp_path, capsys):
    def drag(user):
        visitor, rng = visitors[user], np.random.default_rng(user)
        waits = []
        while time.monotonic() < deadline:
            family, values = ("projection", "map")[len(waits) // 25 % 2], {"alpha": round(rng.uniform(1.5, 9), 3)}
            started = time.monotonic()
            picture = visitor.picture(family, values=values, moving=len(waits) % 25 < 24)
            waits.append(time.monotonic() - started)
            assert len(picture) == 1000 + user, "another user's rows"
            time.sleep(0.03)  # what drawing would take
        return waits

    with Server(tmp_path) as server, ThreadPoolExecutor(USERS) as pool:
        visitors = [Visitor(requests.Session(), server.url) for _ in range(USERS)]
        for user, visitor in enumerate(visitors):
            visitor.upload(blobs_bytes(1000 + user, 12, seed=user))
        process, deadline = psutil.Process(server.process.pid), time.monotonic() + SECONDS
        dragging = pool.map(drag, range(USERS))
        time.sleep(SECONDS / 3)
        early = process.memory_info().rss
        waits = np.concatenate(list(dragging))
        late = process.memory_info().rss
        assert server.log.read_text() == ""
    assert late - early < 40 * 2**20
    p95 = np.quantile(waits, 0.95) * 1000
    with capsys.disabled():
        print(f"\n{len(waits):,} pictures, p95 {p95:.0f} ms, memory {early >> 20} → {late >> 20} MB")
