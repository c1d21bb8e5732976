"""Formats that consist of rows and columns: tables, point files, edge lists and pair lists, as text or in .xlsx."""
