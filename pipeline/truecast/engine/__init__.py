"""`Forecaster`, which fits, predicts and cross-validates, and the parts that it is made of."""
