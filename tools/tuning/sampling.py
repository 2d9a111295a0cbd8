"""What Optuna does: it suggests the next options, and says which of them mattered."""

import warnings
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import TrialState, create_trial

from sparring.tools.tuning.history import History
from sparring.tools.tuning.space import Choices, Range, Value

RANDOM_TRIALS = 10
_GOOD_SHARE = 0.25


def suggest(history: History, seed: int) -> dict[str, Value]:
    """The options to try next. They depend on the arguments alone, so a resumed search repeats."""
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed % 2**32)
    study, tried = _study(history, sampler), [trial.options for trial in history.trials]
    distributions = {name: _distribution(it) for name, it in history.space.items()}
    # With few values to choose from, the model may insist on ones that were tried.
    for study.sampler in sampler, *[optuna.samplers.RandomSampler(seed % 2**32)] * 20:
        drawn = study.ask(distributions).params
        options = {
            name: it.rounded(drawn[name]) if isinstance(it, Range) else drawn[name]
            for name, it in history.space.items()
        }
        if options not in tried:
            break
    return options


def importances(history: History) -> dict[str, float]:
    """How narrowly the best trials lie in each option, as shares, if enough trials differ."""
    study = _study(history)
    values = [trial.value for trial in study.get_trials(False, [TrialState.COMPLETE])]
    if len(values) < RANDOM_TRIALS or len(set(values)) == 1:
        return {}
    with warnings.catch_warnings(action="ignore"):  # about ties, in Optuna's own terms
        evaluator = PedAnovaImportanceEvaluator(
            target_quantile=_GOOD_SHARE, evaluate_on_local=False
        )
        shares = get_param_importances(study, evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}


def _study(history: History, sampler: Any = None) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    distributions = {name: _distribution(it) for name, it in history.space.items()}
    for trial, gain in zip(history.trials, history.gains(), strict=True):
        is_inside = all(trial.options[name] in it for name, it in history.space.items())
        if is_inside and (gain is not None or trial.state == "failed"):
            # Optuna would ignore a failed trial, and try there again. A pruned one ranks last.
            state = TrialState.PRUNED if gain is None else TrialState.COMPLETE
            study.add_trial(
                create_trial(
                    state=state, value=gain, params=trial.options, distributions=distributions
                )
            )
    return study


def _distribution(values: Range | Choices) -> BaseDistribution:
    if isinstance(values, Choices):
        return CategoricalDistribution(values.values)
    if isinstance(values.low, int):
        return IntDistribution(values.low, int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)
