/* What a duplicate gets, and when. */
#include "mpi/comm/support.h"

static const char assertion[] = "mpi_assert_exact_length";

/* The keyval's extra state is the code to return. */
static int copy_value(MPI_Comm comm, int keyval, void *code, void *value, void *copy, int *flag)
{
    (void)comm;
    (void)keyval;
    *(void **)copy = value;
    *flag = 1;
    return *(int *)code;
}

static MPI_Comm duplicate(MPI_Comm comm, MPI_Info info, bool is_blocking)
{
    MPI_Comm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_blocking && info == MPI_INFO_NULL)
        MPI_Comm_dup(comm, &copy);
    else if (is_blocking)
        MPI_Comm_dup_with_info(comm, info, &copy);
    else if (info == MPI_INFO_NULL)
        MPI_Comm_idup(comm, &copy, &request);
    else
        MPI_Comm_idup_with_info(comm, info, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return copy;
}

JOB_TEST(a_duplicate_has_the_topology_and_handler_but_only_the_hints_given)
{
    MPI_Comm ring;
    MPI_Info info = info_with(assertion, "true");
    MPI_Cart_create(WORLD, 1, &size, (int[]){1}, 0, &ring);
    MPI_Comm_set_info(ring, info);
    MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
    MPI_Comm copies[4];
    for (int i = 0; i < 4; i++)
        copies[i] = duplicate(ring, i % 2 ? info : MPI_INFO_NULL, i < 2);
    MPI_Comm_free(&ring);
    MPI_Info_free(&info);
    for (int i = 0; i < 4; i++) {
        int source, dest;
        CHECK_EQUAL(MPI_Cart_shift(copies[i], 0, 1, &source, &dest), MPI_SUCCESS);
        CHECK_EQUAL(dest, (rank + 1) % size);
        CHECK_ERROR(MPI_Cart_shift(copies[i], 1, 1, &source, &dest), MPI_ERR_ARG, "direction");
        CHECK_EQUAL(has_assertion(copies[i], assertion), i % 2);
        check_and_free(copies[i], every(1, 0));
    }
}

/* The ranks make the call one after the other, from the last, so none can have waited in it. */
JOB_TEST(idup_waits_for_nobody_and_copies_attributes_at_the_call)
{
    int keyval, success = MPI_SUCCESS, before, after, found, *value;
    MPI_Comm parents[2] = {duplicate(WORLD, MPI_INFO_NULL, true), evens_and_odds()}, copies[2];
    MPI_Request requests[2];
    MPI_Comm_create_keyval(copy_value, MPI_COMM_NULL_DELETE_FN, &keyval, &success);
    if (rank + 1 < size)
        MPI_Recv(NULL, 0, MPI_INT, rank + 1, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_set_attr(parents[i], keyval, &before);
        MPI_Comm_idup(parents[i], &copies[i], &requests[i]);
        MPI_Comm_set_attr(parents[i], keyval, &after);
        MPI_Comm_free(&parents[i]);
    }
    if (rank > 0)
        MPI_Send(NULL, 0, MPI_INT, rank - 1, 0, WORLD);
    for (int i = 1; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Comm_get_attr(copies[i], keyval, &value, &found);
        CHECK(found && value == &before);
        /* This communicates on the union of the groups. */
        check_and_free(duplicate(copies[i], MPI_INFO_NULL, true), every(i + 1, i & ~rank));
        check_and_free(copies[i], every(i + 1, i & ~rank));
    }
    MPI_Comm_free_keyval(&keyval);
}

JOB_TEST(a_copy_callback_that_fails_on_some_ranks_hangs_no_other)
{
    int keyval, code = rank % 2 ? MPI_SUCCESS : MPI_ERR_QUOTA;
    MPI_Comm parent = duplicate(WORLD, MPI_INFO_NULL, true), copies[2];
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Comm_create_keyval(copy_value, MPI_COMM_NULL_DELETE_FN, &keyval, &code);
    MPI_Comm_set_attr(parent, keyval, NULL);
    CHECK_EQUAL(MPI_Comm_dup(parent, &copies[0]), code);
    CHECK_EQUAL(MPI_Comm_idup(parent, &copies[1], &request), code);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    for (int i = 0; i < 2 && code == MPI_SUCCESS; i++)
        MPI_Comm_free(&copies[i]);
    check_and_free(parent, every(1, 0));
    MPI_Comm_free_keyval(&keyval);
}

JOB_TEST(every_constructor_refuses_a_wrong_hint)
{
    job_return_errors();
    MPI_Comm comm;
    MPI_Request request;
    MPI_Group world = group_of(every(1, 0));
    MPI_Info info = info_with("sluice_algorithm", "no such thing");
    int codes[5];
    codes[0] = MPI_Comm_dup_with_info(WORLD, info, &comm);
    codes[1] = MPI_Comm_idup_with_info(WORLD, info, &comm, &request);
    codes[2] = MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, info, &comm);
    codes[3] = MPI_Comm_create_from_group(world, "hint", info, MPI_ERRORS_RETURN, &comm);
    codes[4] = MPI_Dist_graph_create(WORLD, 0, NULL, NULL, NULL, MPI_UNWEIGHTED, info, 0, &comm);
    for (int i = 0; i < 5; i++)
        CHECK_ERROR(codes[i], MPI_ERR_INFO_VALUE, "sluice_algorithm");
    MPI_Info_free(&info);
    MPI_Group_free(&world);
}
