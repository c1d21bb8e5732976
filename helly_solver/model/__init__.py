"""The data model: classes, names, exact numbers, witnesses and results."""
