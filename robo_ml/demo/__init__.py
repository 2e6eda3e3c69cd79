"""Generated worlds with known truth, for the demo, the shipped weights and the tests."""
