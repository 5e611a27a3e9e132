/* The swap: an LD_AUDIT library that has the loader take Sluice for a program's MPI library. */
#ifndef SL_LAUNCH_SWAP_SWAP_H
#define SL_LAUNCH_SWAP_SWAP_H

/* It lies beside the libraries that it hands out, and finds them by its entry in LD_AUDIT. */
#define SL_SWAP_LIBRARY "libsluice_swap.so"

#endif
