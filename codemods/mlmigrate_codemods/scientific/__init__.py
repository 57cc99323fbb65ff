"""What the packs for NumPy, SciPy, scikit-learn, pandas, Pillow and PyYAML share."""
