"""Betascope's algorithms and data handling, usable without the dashboard."""

from core.groups import find_groups
from core.maps import MLHLSIM, SIM, SOM, BetaSIM, WeVoS
from core.monitor import Monitor
from core.projections import BHL, MLHL, NeuralPCA, find_views
from core.tables import read_table

__all__ = [
    "BHL",
    "MLHL",
    "MLHLSIM",
    "SIM",
    "SOM",
    "BetaSIM",
    "Monitor",
    "NeuralPCA",
    "WeVoS",
    "find_groups",
    "find_views",
    "read_table",
]
