/* What a program can ask about the ABI, and the functions that only MPICH's ABI has. */
#include "support/job.h"

#include <string.h>

static int has(MPI_Info info, const char *key, const char *want)
{
    char value[16];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    return found && strcmp(value, want) == 0;
}

JOB_TEST(the_sizes_of_the_abi_and_of_fortran_are_known)
{
    MPI_Info info;
    MPI_Abi_get_info(&info);
    CHECK(has(info, "mpi_aint_size", "8") && has(info, "mpi_count_size", "8"));
    CHECK(has(info, "mpi_offset_size", "8"));
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_info(&info);
    CHECK(has(info, "mpi_integer_size", "4") && has(info, "mpi_double_precision_size", "8"));
    CHECK(has(info, "mpi_complex32_supported", "true"));

    job_return_errors();
    MPI_Info_set(info, "mpi_real_size", "8");
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "MPI_REAL has 4 bytes");
    MPI_Info_set(info, "mpi_real_size", "4");
    CHECK_EQUAL(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "set already");
    MPI_Info_free(&info);
}

JOB_TEST(the_logicals_of_fortran_are_1_and_0)
{
    int truth = -1, falsehood = -1, is_set;
    MPI_Abi_get_fortran_booleans(4, &truth, &falsehood, &is_set);
    CHECK(is_set && truth == 1 && falsehood == 0);
    job_return_errors();
    CHECK_ERROR(MPI_Abi_get_fortran_booleans(3, &truth, &falsehood, &is_set), MPI_ERR_ARG, "is 3");
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &(int){-1}, &falsehood), MPI_ERR_ABI, ".TRUE.");
    CHECK_EQUAL(MPI_Abi_set_fortran_booleans(4, &truth, &falsehood), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &truth, &falsehood), MPI_ERR_ABI, "set already");
}

#ifdef MPI_ABI_VERSION
#define SURVIVES_FORTRAN(Kind, handle) 1
#else
#define SURVIVES_FORTRAN(Kind, handle)                         \
    ((MPI_##Kind##_c2f)(handle) == MPI_##Kind##_c2f(handle) && \
     (MPI_##Kind##_f2c)(MPI_##Kind##_c2f(handle)) == (handle))
#endif
#define CHECK_SURVIVES(Kind, handle)                                      \
    CHECK(MPI_##Kind##_fromint(MPI_##Kind##_toint(handle)) == (handle) && \
          SURVIVES_FORTRAN(Kind, handle))

JOB_TEST(handles_survive_being_integers)
{
    MPI_Win win;
    MPI_File file;
    MPI_Session session;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &win);
    MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    CHECK(file != MPI_FILE_NULL);
    CHECK_SURVIVES(Win, win);
    CHECK_SURVIVES(File, file);
    CHECK_SURVIVES(File, MPI_FILE_NULL);
    CHECK_SURVIVES(Session, session);
    CHECK_SURVIVES(Type, MPI_DOUBLE_INT);
    CHECK_SURVIVES(Message, MPI_MESSAGE_NO_PROC);
    MPI_Session_finalize(&session);
    MPI_File_close(&file);
    MPI_Win_free(&win);
}

#ifndef MPI_ABI_VERSION
JOB_TEST(a_status_survives_both_of_the_forms_of_fortran)
{
    MPI_Status status = {.MPI_SOURCE = 1, .MPI_TAG = 2, .MPI_ERROR = 3}, back;
    MPI_Fint old[2][MPI_F_STATUS_SIZE];
    MPI_F08_status modern[2];
    MPI_Status_set_elements_c(&status, MPI_BYTE, 1LL << 40);
    MPI_Status_c2f(&status, old[0]);
    MPI_Status_f2f08(old[0], &modern[0]);
    MPI_Status_f082c(&modern[0], &back);
    MPI_Status_c2f08(&back, &modern[1]);
    MPI_Status_f082f(&modern[1], old[1]);
    MPI_Status_f2c(old[1], &back);
    CHECK(old[0][MPI_F_SOURCE] == 1 && modern[0].MPI_TAG == 2 && old[1][MPI_F_ERROR] == 3);
    CHECK(memcmp(&back, &status, sizeof status) == 0);
    job_return_errors();
    CHECK_ERROR(MPI_Status_c2f(MPI_STATUS_IGNORE, old[0]), MPI_ERR_ARG, "MPI_STATUS_IGNORE");
    CHECK_ERROR(MPI_Status_f2c(MPI_F_STATUS_IGNORE, &back), MPI_ERR_ARG, "MPI_STATUS_IGNORE");
}

static int handled_code;

static void note_code(MPI_Comm *comm, int *code, ...)
{
    CHECK(*comm == WORLD);
    handled_code = *code;
}

JOB_TEST(the_functions_of_mpi_1_still_work)
{
    MPI_Aint lb, ub, extent, address;
    MPI_Datatype strided, listed, bounded;
    MPI_Type_hvector(2, 1, 12, MPI_INT, &strided);
    MPI_Type_hindexed(1, (int[]){2}, (MPI_Aint[]){8}, strided, &listed);
    MPI_Type_ub(listed, &ub);
    CHECK_EQUAL(ub, 8 + 2 * 16);
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 50},
                    (MPI_Datatype[]){MPI_LB, listed, MPI_UB}, &bounded);
    MPI_Type_lb(bounded, &lb);
    MPI_Type_extent(bounded, &extent);
    MPI_Address(&lb, &address);
    CHECK(lb == -3 && extent == 53 && address == (MPI_Aint)&lb);
    MPI_Type_free(&strided);
    MPI_Type_free(&listed);
    MPI_Type_free(&bounded);

    MPI_Errhandler made, got;
    MPI_Errhandler_create(note_code, &made);
    MPI_Errhandler_set(WORLD, made);
    MPI_Errhandler_get(WORLD, &got);
    CHECK(got == made && MPI_Send(NULL, 0, MPI_INT, size, 0, WORLD) == handled_code);
    CHECK(handled_code != MPI_SUCCESS);
    MPI_Errhandler_free(&made);
    MPI_Errhandler_free(&got);
}
#endif
