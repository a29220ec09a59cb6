"""Finding the lesion automatically."""
