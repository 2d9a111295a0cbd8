"""Engine 4.5, through py4j."""

TOKEN_VARIABLE = "SPARRING_PY4J_TOKEN"
"""Holds the token of a gateway that sparring has started."""
