"""The success probability of a pizza request, with attributions and suggested edits."""
