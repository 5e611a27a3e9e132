"""Writes mpif.h, the modules and libmpifort's entry points from the tables that give the C API."""
