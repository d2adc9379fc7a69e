name: softmax
title: Softmax regression
reference: reference.softmax
forbidden:
  [scipy, sklearn, statsmodels, torch, tensorflow, keras, jax, optax, autograd, numdifftools,
   cvxpy, cvxopt, pulp, mlxtend]
parts:
  softmax: {points: 22}
  cross_entropy: {points: 20, uses: [softmax]}
  cross_entropy_gradient: {points: 24, uses: [softmax, cross_entropy]}
  fit_softmax: {points: 22, uses: [softmax, cross_entropy, cross_entropy_gradient]}
  predict: {points: 12, uses: [softmax, cross_entropy]}
