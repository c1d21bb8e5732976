"""Teaching sets of many concepts at once, and the dimensions that are defined by them.

Every function takes the concepts as distinct sets, and is invariant under flipping a point in all of them.
"""
