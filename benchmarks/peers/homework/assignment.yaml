# One point a check, as in every peer. Without `uses`, nobody earns follow-through marks.
name: homework
title: The assignment that every tool grades
reference: reference.perceptron
parts:
  predict: {points: 4}
  zero_one_loss: {points: 4}
  perceptron: {points: 4}
  pocket: {points: 4}
  mistake_bound: {points: 4}
