"""`MinimumRiskClassifier` and its learners. Each is fitted once, and then lives as plain arrays."""
