import re

import numpy as np
import pytest

import core
from core.declarations import Number
from core.errors import InputError
from core.estimator import Estimator, limits_of
from core.maps import MAPS
from core.projections import PROJECTIONS
from core.training_set import TrainingSet

X = np.random.default_rng(0).normal(size=(40, 3))
METHODS = PROJECTIONS | MAPS
PUBLIC = {
    kind
    for package in (core.maps, core.projections)
    for name in package.__all__
    if isinstance(kind := getattr(package, name), type) and issubclass(kind, Estimator)
}


@pytest.mark.parametrize("key", METHODS)
def test_sliders_stay_within_the_estimators_limits(key):
    method = METHODS[key]
    for p in method.parameters:
        for value in (p.low, p.high) if isinstance(p, Number) else p.options:
            method.build(**method.checked({p.name: value})).check_parameters()


@pytest.mark.parametrize("key", METHODS)
def test_a_value_past_its_limit_is_refused_by_name(key):
    build = METHODS[key].build
    for name in limits_of(type(build())):
        for value in (-1, np.nan, np.inf, "some", [2]):
            with pytest.raises(InputError, match=f"^{name} must be"):
                build().set_params(**{name: value}).fit(X)
    with pytest.raises(InputError, match="prepared with 'common'"):
        build().fit_prepared(TrainingSet(X, "common"))


@pytest.mark.parametrize("kind", sorted(PUBLIC, key=str))
def test_a_public_estimator_documents_its_parameters_and_attributes(kind):
    parameters, attributes = (
        set(re.findall(r"\w+", " ".join(re.findall(r"^([\w, ]+) :", section, re.MULTILINE))))
        for section in kind.__doc__.split("Attributes\n---")
    )
    model = kind(n_steps=100).fit(X)
    assert parameters == set(model.get_params(deep=False))
    assert attributes and all(hasattr(model, name) for name in attributes)
