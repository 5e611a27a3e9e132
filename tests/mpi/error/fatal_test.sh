#!/bin/sh
# A fatal error prints one line and ends the whole job. Usage: fatal_test.sh MPIEXEC PROGRAM
set -u
mpiexec=$1 program=$2

expect() {
    if output=$("$mpiexec" -n "$1" "$program" "$2" 2>&1); then
        echo "$2: the job succeeded"
        exit 1
    fi
    if [ "$(printf '%s\n' "$output" | grep '^sluice: ')" != "sluice: $3" ]; then
        printf '%s: wanted "%s", got:\n%s\n' "$2" "$3" "$output"
        exit 1
    fi
}

bad_rank="rank 2: MPI_Send: invalid rank: dest is 3, but the communicator's ranks are 0 to 2"
expect 3 default "$bad_rank"
expect 3 abort "$bad_rank"
expect 2 call "rank 1: MPI_Comm_call_errhandler: input or output failed"
expect 1 early "MPI_Barrier: other error: called before MPI_Init"
expect 1 late "rank 0: MPI_Comm_rank: other error: called after MPI_Finalize"
