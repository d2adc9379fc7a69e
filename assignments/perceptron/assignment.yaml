name: perceptron
title: The perceptron
reference: reference.perceptron
forbidden:
  [scipy, sklearn, statsmodels, torch, tensorflow, keras, jax, optax, autograd, numdifftools,
   cvxpy, cvxopt, pulp, mlxtend]
parts:
  add_bias: {points: 5}
  to_signed: {points: 5}
  predict: {points: 8, uses: [add_bias, to_signed]}
  zero_one_loss: {points: 10, uses: [to_signed, predict]}
  perceptron_update: {points: 10, uses: [to_signed, predict, zero_one_loss]}
  perceptron: {points: 22, uses: [to_signed, predict, zero_one_loss, perceptron_update]}
  decayed_perceptron:
    points: 14
    uses: [to_signed, predict, zero_one_loss, perceptron_update, perceptron]
  pocket:
    points: 18
    uses: [to_signed, predict, zero_one_loss, perceptron_update, perceptron, decayed_perceptron]
  mistake_bound: {points: 8, uses: [to_signed, predict, zero_one_loss]}
