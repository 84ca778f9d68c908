"""Every projection, declared once."""

from collections.abc import Collection
from dataclasses import replace

from core.declarations import ALPHA, BETA, EXPONENT, SCALE, SEED, THESIS, Choice, Method, Number, Values
from core.projections.classical import PCA, FastICA
from core.projections.embeddings import LLE, TSNE, CurvilinearComponents, Isomap
from core.projections.linear_tsne import LinearTSNE
from core.projections.networks import (
    BHL,
    LEARNING_RATE,
    MLHL,
    N_STEPS,
    CooperativeMLHL,
    NeuralPCA,
    WeightedSubspace,
    suited_sphere,
)
from core.projections.pursuit import ClusterPursuit, NeighbourPursuit
from core.training_set import TrainingSet

WEIGHT_UPDATES = 2_000_000
"""Steps × columns that fit under a slider."""

SETTLING_TIME = 60
"""Steps × learning rate × an output's share of the variance: what it takes to grow from the start and settle."""

RATE = Number(
    "learning_rate",
    "Learning rate",
    "Higher learns sooner but jitters more; lower may not finish in the steps given.",
    LEARNING_RATE,
    0.001,
    1,
    0.001,
    log=True,
    prominent=True,
)
SPHERE = Number(
    "sphere",
    "Sphered components",
    "How many main directions are given equal weight. More can reveal subtler structure, and more noise; "
    "0 turns it off.",
    3,
    0,
    64,
    prominent=True,
    zero_means="none",
)
SEARCHED = replace(
    SPHERE,
    help="How many main directions are searched. More can reveal subtler structure, and more noise.",
    default=6,
    low=1,
)
STEPS = Number(
    "n_steps",
    "Steps",
    "More steps give a steadier picture and take longer.",
    N_STEPS,
    1_000,
    1_000_000,
    1_000,
    log=True,
)
OUTPUTS = Number("n_components", "Outputs", "How many axes the view has.", 2, 1, 6)
TAU = Number(
    "tau",
    "Cooperation τ",
    "Raise it to make the outputs share the rows out between them.",
    0.1,
    0,
    0.5,
    0.01,
    prominent=True,
)
NEIGHBOURS = Number(
    "n_neighbors",
    "Neighbours",
    "Fewer follow fine folds; more keep the overall shape.",
    12,
    3,
    100,
    prominent=True,
)
PERPLEXITY = Number(
    "perplexity",
    "Perplexity",
    "Lower shows many small clumps; higher shows fewer, larger ones.",
    30,
    2,
    100,
    prominent=True,
)
GROUPS = Number(
    "n_groups",
    "Groups sought",
    "More groups look for finer structure. Too many do less harm than too few.",
    10,
    2,
    20,
    prominent=True,
)
ROUNDS = Number("n_rounds", "Rounds", "Each round sharpens what the last one found.", 25, 0, 50, prominent=True)
START = Choice(
    "start",
    "Start from",
    "Sphered components bring out subtle structure; the columns favour the obvious.",
    "scaled",
    {"scaled": "The scaled columns", "sphered": "The sphered components"},
    prominent=True,
)
WHITENING = Number(
    "whitening",
    "Say of minor directions",
    "Raise it to let subtle differences decide which rows are alike; at 0 the obvious ones do.",
    0.5,
    0,
    1,
    0.05,
    prominent=True,
)
TRIM = Number(
    "trim",
    "Outer rows ignored (%)",
    "Raise it to see the bulk of the rows; lower it to let rare ones steer the picture.",
    3,
    0,
    20,
)

PURSUIT = (replace(SEARCHED, default=10), TRIM, OUTPUTS, SCALE, SEED)
TRAINING = (STEPS, OUTPUTS, SCALE, SEED)
PCA_TRAINING = (RATE, replace(STEPS, prominent=True), OUTPUTS, SCALE, SEED)
SCIKIT_LEARN = "as implemented in scikit-learn (F. Pedregosa et al., JMLR 12, 2011)"


def _rule_needs_a_residual(values: Values) -> dict[str, str]:
    if not 0 < int(values["sphere"]) <= int(values["n_components"]):
        return {}
    reason = "The outputs show all the sphered components. Sphere more components than there are outputs."
    return {name: reason for name in ("alpha", "beta", "p") if name in values}


def _suited_network(training: TrainingSet, values: Values, given: Collection[str]) -> Values:
    if "sphere" in given:
        return {}
    sphere = suited_sphere(training, int(values["n_components"]))
    if sphere or "n_steps" in given:
        return {"sphere": sphere}
    # Unsphered, a step costs in proportion to the columns, so a wide table takes no more steps than it needs.
    weakest = training.principal(int(values["n_components"])).variances[-1] / training.total_variance
    needed = SETTLING_TIME / (float(values["learning_rate"]) * weakest)
    steps = min(N_STEPS, max(needed, WEIGHT_UPDATES / training.n_columns, STEPS.low))
    return {"sphere": sphere, "n_steps": int(round(steps, -3))}


def _embedding(key: str, label: str, summary: str, build: type, parameters: tuple, citation: str) -> Method:
    return Method(key, label, summary, build, parameters, citation, has_frames=False, slow=True)


_METHODS = (
    Method(
        "bhl",
        "Beta Hebbian Learning",
        "Looks for a view with structure; α and β choose the kind.",
        BHL,
        (ALPHA, BETA, RATE, SPHERE, *TRAINING),
        THESIS,
        linear=True,
        inapplicable=_rule_needs_a_residual,
        suited=_suited_network,
    ),
    Method(
        "mlhl",
        "Maximum Likelihood Hebbian Learning",
        "The forerunner of Beta Hebbian Learning, with one exponent in place of α and β.",
        MLHL,
        (EXPONENT, RATE, SPHERE, *TRAINING),
        THESIS,
        linear=True,
        inapplicable=_rule_needs_a_residual,
        suited=_suited_network,
    ),
    Method(
        "cooperative_mlhl",
        "Cooperative MLHL",
        "MLHL in which each output learns from the rows on one side of the centre. The view shows both sides.",
        CooperativeMLHL,
        (EXPONENT, TAU, RATE, SPHERE, *TRAINING),
        THESIS,
        linear=True,
        suited=_suited_network,
    ),
    Method(
        "neural_pca",
        "Neural PCA",
        "Learns the plane of greatest spread, one row at a time.",
        NeuralPCA,
        PCA_TRAINING,
        THESIS,
        linear=True,
    ),
    Method(
        "weighted_subspace",
        "Oja's weighted subspace",
        "Learns the directions of greatest spread themselves, in order.",
        WeightedSubspace,
        PCA_TRAINING,
        THESIS,
        linear=True,
    ),
    Method(
        "cluster_pursuit",
        "Cluster pursuit",
        "Finds groups of rows and the view that best tells them apart, in turns.",
        ClusterPursuit,
        (GROUPS, ROUNDS, START, *PURSUIT),
        "linear discriminant analysis of a Gaussian mixture with a shared covariance",
        linear=True,
        has_frames=False,
    ),
    Method(
        "neighbour_pursuit",
        "Neighbour pursuit",
        "Finds the view in which similar rows lie closest together.",
        NeighbourPursuit,
        (
            replace(NEIGHBOURS, default=8, high=30),
            replace(ROUNDS, default=2, high=5),
            replace(START, default="sphered"),
            *PURSUIT,
        ),
        "the directions of least nearest-neighbour scatter relative to the covariance",
        linear=True,
        has_frames=False,
    ),
    Method(
        "linear_tsne",
        "Linear t-SNE",
        "Finds the flat view that best keeps each row beside its nearest neighbours. It suits many groups.",
        LinearTSNE,
        (replace(NEIGHBOURS, default=10, high=30), WHITENING, replace(SEARCHED, default=24), OUTPUTS, SCALE, SEED),
        "the linear projection that minimises the loss of t-SNE on a nearest-neighbour graph",
        linear=True,
        has_frames=False,
    ),
    Method(
        "pca",
        "PCA",
        "The directions of greatest spread.",
        PCA,
        (replace(OUTPUTS, prominent=True), SCALE),
        "principal component analysis, by eigendecomposition",
        linear=True,
        has_frames=False,
    ),
    Method(
        "fastica",
        "FastICA",
        "The independent directions that look least like a bell curve.",
        FastICA,
        (SEARCHED, OUTPUTS, SCALE, SEED),
        f"FastICA, {SCIKIT_LEARN}",
        linear=True,
        has_frames=False,
    ),
    _embedding(
        "cca",
        "Curvilinear component analysis",
        "Unfolds curved data, tearing it where it must.",
        CurvilinearComponents,
        (replace(STEPS, default=20_000, high=200_000, prominent=True), OUTPUTS, SCALE, SEED),
        THESIS,
    ),
    _embedding(
        "isomap",
        "Isomap",
        "Keeps distances as measured along the data, not across it.",
        Isomap,
        (NEIGHBOURS, OUTPUTS, SCALE),
        f"Isomap, {SCIKIT_LEARN}",
    ),
    _embedding(
        "lle",
        "Locally linear embedding",
        "Keeps each row's place among its nearest neighbours.",
        LLE,
        (NEIGHBOURS, OUTPUTS, SCALE),
        f"locally linear embedding, {SCIKIT_LEARN}",
    ),
    _embedding(
        "tsne",
        "t-SNE",
        "Draws similar rows into clumps. Their sizes and the gaps between them mean little.",
        TSNE,
        (PERPLEXITY, replace(OUTPUTS, high=3), SCALE, SEED),
        f"t-SNE, {SCIKIT_LEARN}",
    ),
)

PROJECTIONS = {method.key: method for method in _METHODS}
