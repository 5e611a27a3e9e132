/* libmpicxx.so.12, which exports nothing.
 *
 * MPICH's mpicxx links every program with its C++ bindings, which MPI 3.0 removed and few programs
 * call. That library needs MPICH's internals, so this one is loaded in its place. */
typedef int iso_c_forbids_an_empty_file;
