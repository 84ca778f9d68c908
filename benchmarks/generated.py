"""Tables made up for benchmarks and tests."""

import numpy as np
import pandas as pd


def blobs(n_rows: int, n_columns: int, n_classes: int = 5, seed: int = 0) -> pd.DataFrame:
    """Gaussian classes, of which the last is rare in a large table."""
    rng = np.random.default_rng(seed)
    shares = np.append(np.ones(n_classes - 1), min(1, 200 / n_rows * n_classes))
    classes = rng.choice(n_classes, n_rows, p=shares / shares.sum())
    values = rng.normal(size=(n_rows, n_columns)) + rng.normal(0, 2, (n_classes, n_columns))[classes]
    frame = pd.DataFrame(values.round(4), columns=[f"measure {number + 1}" for number in range(n_columns)])
    return frame.assign(kind=np.array([f"kind {number + 1}" for number in range(n_classes)])[classes])


def spectra(n_rows: int, n_channels: int, seed: int = 0) -> pd.DataFrame:
    """Three kinds differ in the heights of five bands, under an offset and a path length."""
    rng = np.random.default_rng(seed)
    kinds, places = np.arange(n_rows) % 3, np.linspace(0, 1, n_channels)
    bands = np.exp(-(((places - np.linspace(0.1, 0.9, 5)[:, None]) / 0.08) ** 2))
    heights = rng.uniform(0.5, 1, (3, 5))[kinds] + rng.normal(0, 0.02, (n_rows, 5))
    offset, length = rng.normal([0.6, 1], 0.1, (n_rows, 2)).T[..., None]
    values = offset + length * (heights @ bands) + rng.normal(0, 0.001, (n_rows, n_channels))
    return pd.DataFrame(values.round(4), columns=[f"{900 + channel} nm" for channel in range(n_channels)])


def network_flows(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Identifiers, timestamps, categories, gaps and heavy tails, with a port scan and a leak among ordinary traffic."""
    rng = np.random.default_rng(seed)
    kinds = {  # share, protocol, port, and the typical seconds, packets, bytes per packet and reply ratio
        "web": (0.62, "tcp", 443, 4, 40, 700, 6),
        "dns": (0.22, "udp", 53, 0.03, 2, 80, 2),
        "backup": (0.11, "tcp", 22, 200, 9000, 1300, 0.03),
        "scan": (0.045, "tcp", 0, 0.002, 1.2, 44, 0.1),
        "leak": (0.005, "udp", 53, 90, 900, 220, 0.3),
    }
    kind = rng.choice(len(kinds), n_rows, p=[entry[0] for entry in kinds.values()])
    _, protocol, port, seconds, packets, size, reply = (
        np.array(part)[kind] for part in zip(*kinds.values(), strict=True)
    )
    bulk = rng.lognormal(0, 0.9, n_rows)
    packets = np.ceil(packets * bulk).astype(int)
    sent = np.ceil(packets * size * rng.lognormal(0, 0.25, n_rows)).astype(int)
    return pd.DataFrame(
        {
            "flow_id": 7_000_000 + np.arange(n_rows),
            "start": pd.Timestamp("2026-03-02") + pd.to_timedelta(np.sort(rng.integers(0, 86_400, n_rows)), "s"),
            "source": [f"192.0.2.{host}" for host in rng.integers(1, 255, n_rows)],
            "destination_port": np.where(port == 0, rng.integers(1, 65_535, n_rows), port),
            "protocol": protocol,
            "duration_s": (seconds * bulk * rng.lognormal(0, 0.7, n_rows)).round(4),
            "packets": packets,
            "bytes_sent": sent,
            "bytes_received": np.ceil(sent * reply * rng.lognormal(0, 0.6, n_rows)).astype(int),
            "round_trip_ms": np.where(rng.random(n_rows) < 0.06, np.nan, rng.lognormal(3, 0.6, n_rows).round(2)),
            "traffic": np.array(list(kinds))[kind],
        }
    )
