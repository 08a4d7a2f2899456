"""A network with its encoding: it trains on a data set and predicts from raw rows."""
