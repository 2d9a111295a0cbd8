"""Engine 4.5, through py4j."""
