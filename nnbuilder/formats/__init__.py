"""Files that nnbuilder writes for itself and for other programs."""
