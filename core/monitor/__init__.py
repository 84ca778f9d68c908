"""Which rows are unusual against a reference, since when, and because of which columns."""

from core.monitor.episodes import Episode
from core.monitor.estimator import Monitor
from core.monitor.plant import generated_plant

__all__ = ["Episode", "Monitor", "generated_plant"]
