"""Estimators that go wrong in each way that a user's might."""

import os
import time

import numpy as np
from sklearn.dummy import DummyClassifier


class Misbehaving(DummyClassifier):
    def __init__(self, how="well"):
        super().__init__()
        self.how = how

    def fit(self, X, y):
        print("chatter from an estimator")
        match self.how:
            case "raise":
                raise ValueError("no good\nand more that need not be shown")
            case "hang":
                time.sleep(600)
            case "crash":
                os._exit(3)
            case "exhaust":
                np.empty(2**60, dtype=np.uint8)
            case "late" if len(y) == 150:
                raise ValueError("too many rows")
            case "stuck" if len(y) == 150:
                time.sleep(600)
        return super().fit(X, y)


def rules(*ways):
    return f"""
    step(classification). operator(classification, odd). operator(classification, naive_bayes).
    implementation(odd, "tests.search.misbehaving.Misbehaving").
    hyperparameter(odd, how, choice). domain(odd, how, [{", ".join(ways)}]).
    """


def hoard(_, megabytes):
    held = np.ones(megabytes * 2**20, dtype=np.uint8)
    time.sleep(600 if megabytes else 0)
    return len(held)
