"""Fits the per-topic logistic regressions jointly, so that topics with few examples share parameters."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from nlp.encoder import Vectors
from nlp.topics.model import Head

FloatArray = NDArray[np.float64]
RESIDUAL_L2_PENALTY = 1.0
TOPIC_SCALE_L2_PENALTY = 2.0  # On a topic's deviation from the shared scale of a prior direction.
NEW_FEATURE_L2_PENALTY = 0.1
MAX_REFIT_ITERATIONS = 40


def fit_head(
    labels: tuple[str, ...], features: Vectors, targets: NDArray[np.bool_], prior_directions: Vectors
) -> Head:
    """Fit each topic's coefficients as a weighted sum of its prior directions plus a penalized residual.

    Args:
        labels: The name of each column of `targets`.
        features: One row per text.
        targets: Whether each text has each topic.
        prior_directions: Shape (direction, topic, feature): directions known to indicate each topic.
    """
    projections = np.einsum("rf,dtf->rdt", features, prior_directions)
    means = projections.mean(axis=0)
    stddevs = projections.std(axis=(0, 2))[:, None]
    projections = (projections - means) / stddevs
    shapes = [(len(labels), features.shape[1]), (len(labels),), (len(prior_directions), 1), means.shape]
    offsets = np.cumsum([np.prod(shape) for shape in shapes])

    def unpack_parameters(parameters: FloatArray) -> list[FloatArray]:
        return list(map(np.reshape, np.split(parameters, offsets[:-1]), shapes, strict=True))

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        residuals, intercepts, shared_scales, topic_scales = unpack_parameters(parameters)
        logits = (
            features @ residuals.T + intercepts + (projections * (shared_scales + topic_scales)).sum(axis=1)
        )
        penalty = (
            RESIDUAL_L2_PENALTY * (residuals**2).sum() + TOPIC_SCALE_L2_PENALTY * (topic_scales**2).sum()
        )
        errors = expit(logits) - targets
        scale_gradient = (errors[:, None] * projections).sum(axis=0)
        gradients = (
            errors.T @ features + RESIDUAL_L2_PENALTY * residuals,
            errors.sum(axis=0),
            scale_gradient.sum(axis=1),
            scale_gradient + TOPIC_SCALE_L2_PENALTY * topic_scales,
        )
        loss = (np.logaddexp(0, logits) - targets * logits).sum() + penalty / 2
        return loss, np.concatenate([gradient.ravel() for gradient in gradients])

    result = minimize(compute_loss_and_gradient, np.zeros(offsets[-1]), jac=True, method="L-BFGS-B")
    residuals, intercepts, shared_scales, topic_scales = unpack_parameters(result.x)
    scales = (shared_scales + topic_scales) / stddevs
    coefficients = residuals + np.einsum("dt,dtf->tf", scales, prior_directions)
    intercepts = intercepts - (scales * means).sum(axis=0)
    return Head(labels, coefficients.astype(np.float32), intercepts.astype(np.float32))


def refit_head(prior: Head, features: Vectors, targets: NDArray[np.bool_], l2_penalties: FloatArray) -> Head:
    """Fit a change to `prior`, regularized toward zero by one entry of `l2_penalties` per label."""
    inputs = np.column_stack([features, np.ones(len(features), np.float32)])
    change = _fit_with_offsets(prior.compute_logits(features), inputs, targets, l2_penalties)
    return Head(prior.labels, prior.coefficients + change[:-1].T, prior.intercepts + change[-1])


def extend_head(head: Head, features: Vectors, targets: NDArray[np.bool_]) -> Head:
    """Fit coefficients for the trailing columns of `features` that `head` lacks, keeping the others fixed."""
    fitted_features, new_features = np.split(features, [head.coefficients.shape[1]], axis=1)
    l2_penalties = np.full(len(head.labels), NEW_FEATURE_L2_PENALTY)
    coefficients = _fit_with_offsets(
        head.compute_logits(fitted_features), new_features, targets, l2_penalties
    )
    return Head(head.labels, np.hstack([head.coefficients, coefficients.T]), head.intercepts)


def _fit_with_offsets(
    offsets: Vectors, inputs: Vectors, targets: NDArray[np.bool_], l2_penalties: FloatArray
) -> Vectors:
    """Return the (input, label) coefficients of logistic regressions whose logits are added to `offsets`."""
    shape = (inputs.shape[1], targets.shape[1])

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        coefficients = parameters.reshape(shape)
        logits = offsets + inputs @ coefficients.astype(np.float32)
        loss = np.logaddexp(0, np.where(targets, -logits, logits)).sum(dtype=float)
        gradient = inputs.T @ (expit(logits) - targets) + l2_penalties * coefficients
        return loss + (l2_penalties * coefficients**2).sum() / 2, gradient.ravel()

    options = {"maxiter": MAX_REFIT_ITERATIONS, "maxcor": 5}
    initial = np.zeros(shape).ravel()
    result = minimize(compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(result.x.reshape(shape), np.float32)
