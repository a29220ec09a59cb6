"""The paper's relative colour: skin, regions, histograms, mappers and basis functions."""
