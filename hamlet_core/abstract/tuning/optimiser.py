"""SMAC, asked for one run at a time."""

import logging
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ConfigSpace as cs
import numpy as np
from smac import AlgorithmConfigurationFacade, Scenario
from smac.acquisition.maximizer import LocalAndSortedRandomSearch
from smac.initial_design import RandomInitialDesign
from smac.main.config_selector import ConfigSelector
from smac.model.random_forest import RandomForest
from smac.runhistory import TrialInfo, TrialValue
from smac.runhistory.encoder import RunHistoryLogEncoder

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.encodings import ADMISSIBLE, LEANEST
from hamlet_core.abstract.oracle import available
from hamlet_core.abstract.parameters import PARAMETERS, SAT_SOLVERS, Choice, Value
from hamlet_core.abstract.tuning.instances import InstanceSet
from hamlet_core.abstract.tuning.journal import Journal

_INSTANCES_AVERAGED = 24
# Tried first, as a short run may not come upon them: the smallest encodings, deciding for arguments and not against.
_LEAN: dict[str, Value] = {"encoding": LEANEST, "phase": "in"}
_MINISAT: dict[str, Value] = {
    "solver": "ergo",
    "ergo.emulate": "m2.2",
    "ergo.restart-policy": "luby",
    "ergo.phase-saving": 0,
}
_GUESSES: tuple[dict[str, Value], ...] = (
    _MINISAT | {"encoding": ADMISSIBLE, "ergo.var-decay": 0.975, "ergo.restart-first": 400},
    _MINISAT,
    {"solver": "glucose"},
    {"solver": "cadical"},
    {"solver": "ergo"},
)


class _Forest(RandomForest):
    """SMAC's forest averages over instances with a call for each tree and instance, which outlasts short runs."""

    def predict_marginalized(self, X: Any) -> tuple[Any, Any]:
        assert self._instance_features
        features = np.array(list(self._instance_features.values()))[:_INSTANCES_AVERAGED]
        means, variances = self.predict(np.hstack([X.repeat(len(features), axis=0), np.tile(features, (len(X), 1))]))
        assert variances is not None
        mean, variance = (values.reshape(len(X), -1).mean(axis=1, keepdims=True) for values in (means, variances))
        return mean, np.maximum(variance, 1e-5)


class _Selector(ConfigSelector):
    """Likewise, SMAC's own asks the forest about one configuration at a time."""

    def _get_x_best(self, X: Any) -> tuple[Any, float]:
        assert self._model
        costs = self._model.predict_marginalized(X)[0].ravel()
        return X[costs.argmin()], float(costs.min())


def optimise(
    instances: InstanceSet, start: Configuration, journal: Journal, budget: float, seed: int
) -> Iterator[tuple[float, Configuration]]:
    """After each run, the CPU time so far, SMAC's included, and the best configuration. The journal's runs count."""
    logging.getLogger("smac").setLevel(logging.ERROR)
    space = _space(seed)
    by_digest = {instance.digest: instance for instance in instances.training}
    firsts = [start, *(Configuration(_LEAN | guess) for guess in _GUESSES if available(str(guess["solver"])))]
    with TemporaryDirectory() as scratch:  # SMAC insists on files of its own, which are not replaced atomically
        scenario = Scenario(
            space,
            output_directory=Path(scratch),
            deterministic=True,
            n_trials=10**9,
            instances=list(by_digest),
            instance_features={digest: instance.features for digest, instance in by_digest.items()},
            seed=seed,
        )
        smac = _facade(scenario, [cs.Configuration(space, values=first.values) for first in firsts])
        earlier = iter([run for run in journal.runs if run.purpose == instances.name])
        spent, since = 0.0, time.process_time()
        while (run := next(earlier, None)) or spent < budget:
            if run:
                trial = TrialInfo(cs.Configuration(space, values=run.configuration.values), run.instance, seed=0)
            else:
                with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # it averages empty lists
                    trial = smac.ask()
                run = journal.measure(instances.name, _plain(trial.config), by_digest[trial.instance], since)
            since = time.process_time()
            smac.tell(trial, TrialValue(run.par10, run.seconds), save=False)
            spent += run.seconds + run.overhead
            yield spent, _plain(smac.intensifier.get_incumbent())


def _facade(scenario: Scenario, firsts: list[cs.Configuration]) -> Any:
    """Times are modelled by their logarithm. The search of the model is cut down, or it would outlast short runs."""
    space, seed = scenario.configspace, scenario.seed
    facade = AlgorithmConfigurationFacade
    return facade(
        scenario,
        model=_Forest(space, n_trees=10, instance_features=scenario.instance_features, seed=seed, n_jobs=1),
        runhistory_encoder=RunHistoryLogEncoder(scenario),
        acquisition_maximizer=LocalAndSortedRandomSearch(
            space, challengers=500, max_steps=8, local_search_iterations=4, seed=seed
        ),
        config_selector=_Selector(scenario, retrain_after=8),
        random_design=facade.get_random_design(scenario, probability=0.2),
        initial_design=RandomInitialDesign(scenario, n_configs=0, additional_configs=firsts),
        logging_level=False,
        overwrite=True,
    )


def _space(seed: int) -> cs.ConfigurationSpace:
    space = cs.ConfigurationSpace(seed=seed)
    for name, parameter in PARAMETERS.items():
        if not available(owner := name.partition(".")[0]):
            continue
        if isinstance(parameter, Choice):
            values = [value for value in parameter.values if name != "solver" or available(str(value))]
            space.add(cs.Categorical(name, values, default=parameter.untuned))
        else:
            kind: Any = cs.Integer if isinstance(parameter.untuned, int) else cs.Float
            space.add(kind(name, (parameter.low, parameter.high), default=parameter.untuned, log=parameter.log))
        if owner in SAT_SOLVERS:
            space.add(cs.EqualsCondition(space[name], space["solver"], owner))
    return space


def _plain(config: cs.Configuration) -> Configuration:
    """ConfigSpace hands out NumPy's scalars."""
    return Configuration({name: type(PARAMETERS[name].untuned)(value) for name, value in config.items()})
