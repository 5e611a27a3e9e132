/* The MPI calls that make, measure and pack datatypes.
 *
 * A constructor refuses a negative count or block length (SL_ERR_COUNT), another bad number or a
 * type whose size or bounds do not fit in 64 bits (SL_ERR_ARG), and nesting deeper than
 * SL_TYPE_DEPTH_LIMIT (SL_ERR_TYPE). It takes time and memory in proportion to its arguments, never
 * to the data. */
#ifndef SL_MPI_DATATYPE_TYPE_CALLS_H
#define SL_MPI_DATATYPE_TYPE_CALLS_H
#include "mpi/datatype/datatype.h"

enum sl_order { SL_ORDER_C, SL_ORDER_FORTRAN };
enum sl_distribution { SL_DISTRIBUTE_NONE, SL_DISTRIBUTE_BLOCK, SL_DISTRIBUTE_CYCLIC };
enum sl_type_class { SL_TYPECLASS_INTEGER, SL_TYPECLASS_REAL, SL_TYPECLASS_COMPLEX };

/* As in MPICH's ABI; the standard ABI's value is also a possible block length. */
enum { SL_DISTRIBUTE_DFLT_DARG = -49767 };

sl_status sl_type_contiguous(sl_count count, struct sl_datatype *old, struct sl_datatype **made);
sl_status sl_type_vector(sl_count count, sl_count length, sl_count stride, struct sl_datatype *old,
                         struct sl_datatype **made);
sl_status sl_type_create_hvector(sl_count count, sl_count length, sl_count stride,
                                 struct sl_datatype *old, struct sl_datatype **made);
sl_status sl_type_indexed(sl_count count, const sl_count *lengths, const sl_count *displacements,
                          struct sl_datatype *old, struct sl_datatype **made);
sl_status sl_type_create_hindexed(sl_count count, const sl_count *lengths,
                                  const sl_count *displacements, struct sl_datatype *old,
                                  struct sl_datatype **made);
sl_status sl_type_create_indexed_block(sl_count count, sl_count length,
                                       const sl_count *displacements, struct sl_datatype *old,
                                       struct sl_datatype **made);
sl_status sl_type_create_hindexed_block(sl_count count, sl_count length,
                                        const sl_count *displacements, struct sl_datatype *old,
                                        struct sl_datatype **made);
sl_status sl_type_create_struct(sl_count count, const sl_count *lengths,
                                const sl_count *displacements, struct sl_datatype *const *types,
                                struct sl_datatype **made);
sl_status sl_type_create_subarray(int dimensions, const sl_count *sizes, const sl_count *subsizes,
                                  const sl_count *starts, enum sl_order order,
                                  struct sl_datatype *old, struct sl_datatype **made);
sl_status sl_type_create_darray(int size, int rank, int dimensions, const sl_count *sizes,
                                const enum sl_distribution *distributions, const int *block_lengths,
                                const int *grid, enum sl_order order, struct sl_datatype *old,
                                struct sl_datatype **made);
sl_status sl_type_create_resized(struct sl_datatype *old, sl_count lb, sl_count extent,
                                 struct sl_datatype **made);
sl_status sl_type_dup(struct sl_datatype *old, struct sl_datatype **made);

/* Fortran's kinds are gfortran's. The same arguments give the same type, which is predefined. */
sl_status sl_type_create_f90_integer(int range, struct sl_datatype **made);
sl_status sl_type_create_f90_real(int precision, int range, struct sl_datatype **made);
sl_status sl_type_create_f90_complex(int precision, int range, struct sl_datatype **made);
sl_status sl_type_match_size(enum sl_type_class class, int bytes, struct sl_datatype **type);

/* The predefined type that is laid out as a C structure of these two. Few have a name, so the
 * first may give NULL. */
struct sl_datatype *sl_named_pair(const struct sl_datatype *value, const struct sl_datatype *index);
sl_status sl_unnamed_pair(struct sl_datatype *value, struct sl_datatype *index,
                          struct sl_datatype **pair);

sl_status sl_type_commit(struct sl_datatype *type);

/* Drops the user's reference and sets *type to NULL. A predefined type cannot be freed. */
sl_status sl_type_free(struct sl_datatype **type);

/* These and the two that read an outcome serve the _x and _c forms too. Where a size or count does
 * not fit an int, the binding gives MPI_UNDEFINED. */
sl_status sl_type_size(const struct sl_datatype *type, sl_count *size);
sl_status sl_type_get_extent(const struct sl_datatype *type, sl_count *lb, sl_count *extent);
sl_status sl_type_get_true_extent(const struct sl_datatype *type, sl_count *lb, sl_count *extent);

/* SL_UNDEFINED if the data ends inside an element, or inside a basic element. */
sl_status sl_get_count(const struct sl_outcome *outcome, const struct sl_datatype *type,
                       sl_count *count);
sl_status sl_get_elements(const struct sl_outcome *outcome, const struct sl_datatype *type,
                          sl_count *count);

/* Changes `bytes` alone. */
sl_status sl_status_set_elements(struct sl_outcome *outcome, const struct sl_datatype *type,
                                 sl_count count);

/* The packed form is the data and nothing else, whatever the communicator. Data that would pass
 * the end of the packed buffer is SL_ERR_TRUNCATE, and none of it is copied. */
sl_status sl_pack(const void *buffer, sl_count count, const struct sl_datatype *type, void *packed,
                  sl_count packed_bytes, sl_count *position, const struct sl_comm *comm);
sl_status sl_unpack(const void *packed, sl_count packed_bytes, sl_count *position, void *buffer,
                    sl_count count, const struct sl_datatype *type, const struct sl_comm *comm);
sl_status sl_pack_size(sl_count count, const struct sl_datatype *type, const struct sl_comm *comm,
                       sl_count *bytes);

/* The same in "external32", which external.h describes. */
sl_status sl_pack_external(const char *representation, const void *buffer, sl_count count,
                           const struct sl_datatype *type, void *packed, sl_count packed_bytes,
                           sl_count *position);
sl_status sl_unpack_external(const char *representation, const void *packed, sl_count packed_bytes,
                             sl_count *position, void *buffer, sl_count count,
                             const struct sl_datatype *type);
sl_status sl_pack_external_size(const char *representation, sl_count count,
                                const struct sl_datatype *type, sl_count *bytes);

#endif
