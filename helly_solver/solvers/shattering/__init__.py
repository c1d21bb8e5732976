"""Searches over the partitions that points induce: VC dimension, growth function and Littlestone dimension."""
