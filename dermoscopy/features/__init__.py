"""Named, visible features: asymmetry, border, colour and structure."""
