name: least_squares
title: Least squares and robust regression
reference: reference.least_squares
forbidden:
  [scipy, sklearn, statsmodels, torch, tensorflow, keras, jax, optax, autograd, numdifftools,
   cvxpy, cvxopt, pulp, mlxtend]
limits:
  cpu_seconds: 4 # robust_regression may take many thousands of small steps
parts:
  mse: {points: 8}
  mse_gradient: {points: 12, uses: [mse]}
  least_squares: {points: 25, uses: [mse, mse_gradient]}
  ridge: {points: 15, uses: [mse, mse_gradient, least_squares]}
  huber_loss: {points: 10, uses: [mse]}
  huber_gradient: {points: 12, uses: [mse_gradient, huber_loss]}
  robust_regression:
    points: 18
    uses: [mse, mse_gradient, least_squares, ridge, huber_loss, huber_gradient]
