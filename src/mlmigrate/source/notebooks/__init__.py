"""Jupyter notebooks as one Python text, and back."""
