import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from core.training_set import TrainingSet


@pytest.fixture(scope="session")
def iris():
    return load_iris().data


@pytest.fixture(scope="session")
def wine():
    return load_wine().data


@pytest.fixture(scope="session")
def wine_training(wine):
    return TrainingSet(wine)


@pytest.fixture(scope="session")
def square():
    return np.random.default_rng(0).random((2000, 2))
