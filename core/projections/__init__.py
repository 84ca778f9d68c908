"""Projections: the negative feedback networks, the methods they are compared with, and the view search."""

from core.projections.methods import PROJECTIONS
from core.projections.networks import BHL, MLHL, CooperativeMLHL, NeuralPCA, WeightedSubspace
from core.projections.run import EmbeddedRun, Learning, LinearRun, ProjectionRun, train_projection
from core.projections.views import FoundView, find_views, search_views

__all__ = [
    "BHL",
    "MLHL",
    "PROJECTIONS",
    "CooperativeMLHL",
    "EmbeddedRun",
    "FoundView",
    "Learning",
    "LinearRun",
    "NeuralPCA",
    "ProjectionRun",
    "WeightedSubspace",
    "find_views",
    "search_views",
    "train_projection",
]
