"""A made-up heating loop with two faults, for trying the monitor."""

import numpy as np
import pandas as pd

ROWS = 2880
FOULING, BEARING = slice(1680, 2040), slice(2400, 2580)


def generated_plant(random_state: int = 0) -> pd.DataFrame:
    """Two days of a pump that drives water through a heat exchanger, one row a minute.

    The first day is normal. On the second, the exchanger fouls from 04:00 to 10:00: the outlet cools
    but mostly stays within its usual range, so its relation to the other sensors has to tell. From
    16:00 to 19:00 a worn bearing makes the pump shake and draw more current. `state` is the label.
    """
    rng = np.random.default_rng(random_state)

    def noise(size: float) -> np.ndarray:
        return rng.normal(0, size, ROWS)

    def wandering(size: float, carry: float) -> np.ndarray:
        return size * np.convolve(noise(np.sqrt(1 - carry**2)), carry ** np.arange(200))[:ROWS]

    fouling, wear, state = np.zeros(ROWS), np.zeros(ROWS), np.full(ROWS, "normal", object)
    fouling[FOULING], state[FOULING] = np.linspace(0.5, 1, FOULING.stop - FOULING.start), "fouled exchanger"
    wear[BEARING], state[BEARING] = 1, "worn bearing"
    flow, inlet, steam = 120 + wandering(6, 0.9), 18 + wandering(0.8, 0.93), 55 + wandering(3, 0.85)
    sensors = {
        "Flow (m³/h)": flow + noise(0.8),
        "Pump pressure (bar)": 4.2 * (flow / 120) ** 2 + noise(0.06),
        "Motor current (A)": 31 + 0.2 * (flow - 120) + 0.8 * wear + noise(0.3),
        "Vibration (mm/s)": 2.1 + 0.01 * (flow - 120) + wear * (0.9 + noise(0.2)) + noise(0.12),
        "Steam valve (%)": steam + noise(0.3),
        "Inlet temperature (°C)": inlet + noise(0.1),
        "Outlet temperature (°C)": inlet + 45 + 0.7 * (steam - 55) - 0.3 * (flow - 120) - 2.5 * fouling + noise(0.3),
    }
    times = pd.date_range("2025-03-03", periods=ROWS, freq="min")
    return pd.DataFrame({"time": times, **{name: values.round(2) for name, values in sensors.items()}, "state": state})
