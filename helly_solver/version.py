"""The release number. It is a constant because reading the package metadata would slow down every start."""

__version__ = "0.2.0"
