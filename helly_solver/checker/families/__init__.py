"""The check of a net for each range family, in exact arithmetic and without any code of the solvers.

Each module defines `find_empty_range(points, masses, min_mass, net)`. `points` and `net` have a row of Python integers
for each point. The rows of `net` are distinct, and differ from every row of `points`. Every mass is positive, and their
sum is at least `min_mass`. The function returns the indices of points of total mass at least `min_mass` that lie in one
range which contains no row of `net`, or an empty array if there is no such range.
"""
