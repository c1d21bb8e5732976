"""Upper bounds on the cost of a hitting set."""
