"""Maximum stars and hollow stars of a class. A solution is a sample."""
