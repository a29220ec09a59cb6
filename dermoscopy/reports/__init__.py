"""Explanations, pictures and self-contained HTML pages."""
