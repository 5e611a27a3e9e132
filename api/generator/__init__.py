"""Writes an ABI's mpi.h and bindings from the tables of functions and constants."""
