"""Trains the built-in detector. model/README.md says how to run it."""
