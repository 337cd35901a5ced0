# No defense: what the model does by itself.
