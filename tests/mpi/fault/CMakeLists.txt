# fault_test.py runs the cases that kill ranks, each as a job of its own.
sluice_mpi_test(fault_cases SOURCES calls_cases.c doom.c kill_cases.c BOTH_ABIS)
sluice_launch_test(fault_test)
