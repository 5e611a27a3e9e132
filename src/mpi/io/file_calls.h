/* The MPI calls on files. One that is collective fails on all members if it fails on any. */
#ifndef SL_MPI_IO_FILE_CALLS_H
#define SL_MPI_IO_FILE_CALLS_H
#include "mpi/io/file.h"
#include "mpi/io/stage.h"

enum sl_whence { SL_SEEK_SET, SL_SEEK_CUR, SL_SEEK_END };
enum { SL_DISPLACEMENT_CURRENT = -1 };

/* `mode` is made of enum sl_file_mode. */
sl_status sl_file_open(struct sl_comm *comm, const char *name, int mode, const struct sl_info *info,
                       struct sl_file **opened);

/* Stores NULL even on failure, as the file is closed all the same. It does not flush. */
sl_status sl_file_close(struct sl_file **handle);
sl_status sl_file_delete(const char *name, const struct sl_info *info);

sl_status sl_file_set_size(struct sl_file *file, sl_count size);
sl_status sl_file_preallocate(struct sl_file *file, sl_count size);
sl_status sl_file_get_size(const struct sl_file *file, sl_count *size);
sl_status sl_file_get_group(const struct sl_file *file, struct sl_group **group);
sl_status sl_file_get_amode(const struct sl_file *file, int *mode);
sl_status sl_file_set_info(struct sl_file *file, const struct sl_info *info);
sl_status sl_file_get_info(const struct sl_file *file, struct sl_info **info);
sl_status sl_file_set_atomicity(struct sl_file *file, int flag);
sl_status sl_file_get_atomicity(const struct sl_file *file, bool *flag);
sl_status sl_file_sync(struct sl_file *file);

/* On failure the old view stays. */
sl_status sl_file_set_view(struct sl_file *file, sl_count displacement, struct sl_datatype *etype,
                           struct sl_datatype *filetype, const char *datarep,
                           const struct sl_info *info);
sl_status sl_file_get_view(const struct sl_file *file, sl_count *displacement,
                           struct sl_datatype **etype, struct sl_datatype **filetype,
                           char *datarep);
sl_status sl_file_get_type_extent(const struct sl_file *file, struct sl_datatype *type,
                                  sl_count *extent);
sl_status sl_file_get_byte_offset(const struct sl_file *file, sl_count offset, sl_count *bytes);

sl_status sl_file_seek(struct sl_file *file, sl_count offset, enum sl_whence whence);
sl_status sl_file_seek_shared(struct sl_file *file, sl_count offset, enum sl_whence whence);
sl_status sl_file_get_position(const struct sl_file *file, sl_count *offset);
sl_status sl_file_get_position_shared(struct sl_file *file, sl_count *offset);

/* Each of the rest is both MPI's read and its write, as `data` says. An outcome is written on
 * failure too, and counts what is known to have been moved. A pointer moves on by all that was
 * asked for, except that a blocking call leaves this rank's own after what it has moved. */
sl_status sl_file_move(struct sl_file *file, struct sl_file_data data, struct sl_outcome *outcome);
sl_status sl_file_move_all(struct sl_file *file, struct sl_file_data data,
                           struct sl_outcome *outcome);
sl_status sl_file_move_at(struct sl_file *file, sl_count offset, struct sl_file_data data,
                          struct sl_outcome *outcome);
sl_status sl_file_move_at_all(struct sl_file *file, sl_count offset, struct sl_file_data data,
                              struct sl_outcome *outcome);
sl_status sl_file_move_shared(struct sl_file *file, struct sl_file_data data,
                              struct sl_outcome *outcome);
sl_status sl_file_move_ordered(struct sl_file *file, struct sl_file_data data,
                               struct sl_outcome *outcome);

sl_status sl_file_imove(struct sl_file *file, struct sl_file_data data,
                        struct sl_request **request);
sl_status sl_file_imove_all(struct sl_file *file, struct sl_file_data data,
                            struct sl_request **request);
sl_status sl_file_imove_at(struct sl_file *file, sl_count offset, struct sl_file_data data,
                           struct sl_request **request);
sl_status sl_file_imove_at_all(struct sl_file *file, sl_count offset, struct sl_file_data data,
                               struct sl_request **request);
sl_status sl_file_imove_shared(struct sl_file *file, struct sl_file_data data,
                               struct sl_request **request);

/* Of these, only the ordered one waits for the other members to begin. */
sl_status sl_file_move_all_begin(struct sl_file *file, struct sl_file_data data);
sl_status sl_file_move_at_all_begin(struct sl_file *file, sl_count offset,
                                    struct sl_file_data data);
sl_status sl_file_move_ordered_begin(struct sl_file *file, struct sl_file_data data);

sl_status sl_file_move_all_end(struct sl_file *file, enum sl_way way, struct sl_outcome *outcome);
sl_status sl_file_move_at_all_end(struct sl_file *file, enum sl_way way,
                                  struct sl_outcome *outcome);
sl_status sl_file_move_ordered_end(struct sl_file *file, enum sl_way way,
                                   struct sl_outcome *outcome);

#endif
