name: clustering
title: Clustering with k-means
reference: solution.py
forbidden: [scipy, sklearn]
parts:
  nearest: {points: 3}
  KMeans: {points: 7, uses: [nearest]}
