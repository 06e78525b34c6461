"""Logistic regression with a Gaussian prior centered on given weights, which scikit-learn lacks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from nlp.odds.features import FloatArray

INTERCEPT_PRIOR_STDDEV = 2.0
INTERCEPT_SCALE = 0.1  # Preconditioning: gives the intercept about the curvature of the other parameters.


@dataclass(frozen=True)
class DesignMatrix:
    """Dense columns followed by sparse columns. Weight vectors have the intercept last."""

    dense: Any
    sparse: Any

    def __getitem__(self, indices: Any) -> DesignMatrix:
        return DesignMatrix(self.dense[indices], self.sparse[indices])

    def compute_logits(self, weights: FloatArray) -> FloatArray:
        """Return the product of the matrix and `weights`, plus the intercept."""
        width = self.dense.shape[1]
        cast = weights.astype(self.dense.dtype)  # Otherwise NumPy upcasts a copy of the matrix.
        logits: FloatArray = self.dense @ cast[:width] + self.sparse @ cast[width:-1] + weights[-1:]
        return logits

    def compute_gradient(self, residuals: FloatArray) -> FloatArray:
        """Return the gradient of the log loss, given each row's probability minus its label."""
        cast = residuals.astype(self.dense.dtype)
        return np.concatenate([cast @ self.dense, cast @ self.sparse, [residuals.sum()]])


def compute_log_loss(logits: FloatArray, labels: FloatArray) -> float:
    """Return the summed binary cross-entropy of `logits`."""
    return float((np.logaddexp(0, logits) - labels * logits).sum())


def fit_logistic(
    design: DesignMatrix, labels: FloatArray, prior_means: FloatArray, prior_stddevs: FloatArray
) -> FloatArray:
    """Return the maximum a posteriori weights. `prior_stddevs` has no entry for the intercept."""
    # The intercept offsets each weight change, which is equivalent to centering the dense columns.
    column_means = np.zeros(len(prior_means))
    column_means[: design.dense.shape[1]] = design.dense.mean(axis=0)
    scales = np.append(prior_stddevs, INTERCEPT_SCALE)
    l2_penalties = np.append(np.ones(len(prior_stddevs)), (INTERCEPT_SCALE / INTERCEPT_PRIOR_STDDEV) ** 2)

    def compute_weights(parameters: FloatArray) -> FloatArray:
        change = scales * parameters
        change[-1] -= column_means @ change
        return np.asarray(prior_means + change)

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        logits = design.compute_logits(compute_weights(parameters))
        gradient = design.compute_gradient(expit(logits) - labels)
        penalty_gradient = l2_penalties * parameters
        loss = compute_log_loss(logits, labels) + penalty_gradient @ parameters / 2
        return loss, scales * (gradient - column_means * gradient[-1]) + penalty_gradient

    options = {"ftol": 1e-6, "maxcor": 5}
    initial = np.zeros(len(prior_means))
    result = minimize(compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", options=options)
    return compute_weights(result.x)
