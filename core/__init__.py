"""Betascope's algorithms and data handling, usable without the dashboard."""

from core.maps import MLHLSIM, SIM, SOM, BetaSIM, WeVoS  # noqa: F401
from core.projections import BHL, MLHL, NeuralPCA, find_views  # noqa: F401
from core.tables import read_table  # noqa: F401
