"""An HTML report on the correlates of success in a file of labelled requests."""
