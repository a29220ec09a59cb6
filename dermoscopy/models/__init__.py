"""The classifiers and their file format."""
