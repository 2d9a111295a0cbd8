"""Evolving action sequences from the command line, and the paper's experiment on them."""
