/* What the tests of MPI_T share. It is initialized from before MPI_Init to after MPI_Finalize. */
#ifndef TESTS_TOOLS_TEST_H
#define TESTS_TOOLS_TEST_H
#include "support/pattern.h"

#define OK(call) CHECK_EQUAL(call, MPI_SUCCESS)

/* What the tests set SLUICE_BUDGET to, over the environment's value. */
enum { BUDGET_BYTES = 64 << 10, LONG_BYTES = 300000 };

MPI_T_cvar_handle cvar_named(const char *name);

/* A new handle, started if it can be. */
MPI_T_pvar_handle pvar_named(MPI_T_pvar_session session, const char *name, int class);
long long pvar_value(MPI_T_pvar_session session, MPI_T_pvar_handle handle);

/* Rank 1 sends messages that rank 0 has not asked for. On return, rank 0 keeps them all. */
void send_unexpected(int count, int bytes, int tag);
void receive_unexpected(int count, int bytes, int tag);

#endif
