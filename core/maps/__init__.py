"""Topology-preserving maps: the SOM and SIM families, their ensembles and their measures."""

from core.maps.estimators import MLHLSIM, SIM, SOM, BatchSOM, BetaSIM, CompetitiveLearning, ViSOM
from core.maps.lattice import Lattice
from core.maps.measures import MapMeasures
from core.maps.methods import MAPS, estimated_seconds
from core.maps.run import MapRun, train_map
from core.maps.tiles import Assignment
from core.maps.wevos import WeVoS

__all__ = [
    "MAPS",
    "MLHLSIM",
    "SIM",
    "SOM",
    "Assignment",
    "BatchSOM",
    "BetaSIM",
    "CompetitiveLearning",
    "Lattice",
    "MapMeasures",
    "MapRun",
    "ViSOM",
    "WeVoS",
    "estimated_seconds",
    "train_map",
]
