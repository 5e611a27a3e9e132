/* Info objects, and the hints that communicators and sessions keep. */
#include "support/job.h"
#include "support/random.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Lasts until the next call. */
static const char *value_of(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL + 1];
    int found;
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
    return found ? value : "(none)";
}

#define CHECK_VALUE(info, key, wanted) CHECK(strcmp(value_of(info, key), wanted) == 0)

enum { KEYS = 40 };

/* The keys in their order, and the value that each has. */
struct model {
    int count, keys[KEYS], values[KEYS];
};

static void check_model(MPI_Info info, const struct model *model)
{
    int count;
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, model->count);
    for (int n = 0; n < count; n++) {
        char key[MPI_MAX_INFO_KEY + 1], wanted[32];
        MPI_Info_get_nthkey(info, n, key);
        snprintf(wanted, sizeof wanted, "key %d", model->keys[n]);
        CHECK(strcmp(key, wanted) == 0);
        snprintf(wanted, sizeof wanted, "%d", model->values[model->keys[n]]);
        CHECK_VALUE(info, key, wanted);
    }
}

JOB_TEST(an_info_keeps_its_keys_in_the_order_of_their_first_setting)
{
    struct model model = {0};
    uint64_t seed = 1;
    MPI_Info info, copy;
    MPI_Info_create(&info);
    job_return_errors();
    for (int step = 0; step < 400; step++) {
        int number = random_below(&seed, KEYS), place = 0;
        char key[32], value[32];
        snprintf(key, sizeof key, "key %d", number);
        snprintf(value, sizeof value, "%d", step);
        while (place < model.count && model.keys[place] != number)
            place++;
        if (random_below(&seed, 2)) {
            MPI_Info_set(info, key, value);
            model.count += place == model.count;
            model.keys[place] = number;
            model.values[number] = step;
        } else if (place < model.count) {
            MPI_Info_delete(info, key);
            for (model.count--; place < model.count; place++)
                model.keys[place] = model.keys[place + 1];
        } else {
            CHECK_ERROR(MPI_Info_delete(info, key), MPI_ERR_INFO_NOKEY, key);
        }
        if (step % 50 == 0) {
            MPI_Info_dup(info, &copy);
            MPI_Info_free(&info);
            info = copy;
        }
        check_model(info, &model);
    }
    MPI_Info_free(&info);
}

JOB_TEST(a_value_is_cut_to_the_room_given)
{
    MPI_Info info;
    char value[] = "......";
    int bytes = 0, found;
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "value");
    MPI_Info_get_string(info, "key", &bytes, NULL, &found);
    CHECK(found && bytes == 6);
    bytes = 3;
    MPI_Info_get_string(info, "Key", &bytes, value, &found);
    CHECK(!found && bytes == 3 && value[0] == '.');
    MPI_Info_get_string(info, "key", &bytes, value, &found);
    CHECK(bytes == 6 && memcmp(value, "va\0...", sizeof value) == 0);
    MPI_Info_get(info, "key", 3, value, &found);
    CHECK(memcmp(value, "val\0..", sizeof value) == 0);
    MPI_Info_set(info, "key", "");
    MPI_Info_get_valuelen(info, "key", &bytes, &found);
    CHECK(found && bytes == 0);
    MPI_Info_free(&info);
}

JOB_TEST(bad_keys_and_values_are_refused)
{
    MPI_Info info, env = MPI_INFO_ENV;
    char text[MPI_MAX_INFO_VAL + 2] = "";
    const char *end = (char *)memset(text, 'x', sizeof text - 1) + sizeof text - 1;
    job_return_errors();
    MPI_Info_create(&info);
    CHECK_EQUAL(MPI_Info_set(info, end - 255, text + 1), MPI_SUCCESS);
    CHECK_ERROR(MPI_Info_set(info, end - 255, text), MPI_ERR_INFO_VALUE, "longer than 1024");
    CHECK_VALUE(info, end - 255, text + 1);
    CHECK_ERROR(MPI_Info_set(info, end - 256, ""), MPI_ERR_INFO_KEY, "longer than 255");
    CHECK_ERROR(MPI_Info_set(info, "", ""), MPI_ERR_INFO_KEY, "empty");
    CHECK_ERROR(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG, "n is 1");
    CHECK_ERROR(MPI_Info_set(MPI_INFO_NULL, "a", "b"), MPI_ERR_INFO, "MPI_INFO_NULL");
    CHECK_ERROR(MPI_Info_free(&env), MPI_ERR_INFO, "predefined");
    MPI_Info_free(&info);
}

JOB_TEST(the_environment_tells_how_the_process_was_started)
{
    char directory[MPI_MAX_INFO_VAL], *arguments[] = {"solve", "-n", "two words"};
    CHECK(strstr(value_of(MPI_INFO_ENV, "command"), "attributes"));
    CHECK_VALUE(MPI_INFO_ENV, "maxprocs", "2");
    CHECK_VALUE(MPI_INFO_ENV, "wdir", getcwd(directory, sizeof directory));

    MPI_Info info;
    MPI_Info_create_env(3, arguments, &info);
    CHECK_VALUE(info, "command", "solve");
    CHECK_VALUE(info, "argv", "-n two words");
    MPI_Info_free(&info);
}

JOB_TEST(a_communicator_keeps_the_hints_that_it_knows)
{
    MPI_Comm comm;
    MPI_Info info;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", " TRUE");
    MPI_Info_set(info, "mpi_assert_memory_alloc_kinds", "system,mpi:alloc_mem");
    MPI_Info_set(info, "sluice_colour", "blue");
    MPI_Info_set(info, "sluice_sparse_degrees", "auto");
    MPI_Info_set(info, "colour", "red");
    MPI_Comm_set_info(comm, info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "perhaps");
    MPI_Info_set(info, "mpi_assert_memory_alloc_kinds", "system,cuda");
    MPI_Comm_set_info(comm, info);
    MPI_Comm_set_info(comm, MPI_INFO_NULL);
    MPI_Info_free(&info);

    MPI_Comm_get_info(comm, &info);
    CHECK_VALUE(info, "mpi_assert_no_any_tag", "true");
    CHECK_VALUE(info, "mpi_assert_no_any_source", "false");
    CHECK_VALUE(info, "mpi_assert_memory_alloc_kinds", "system,mpi:alloc_mem");
    CHECK_VALUE(info, "mpi_memory_alloc_kinds", "mpi,system");
    CHECK_VALUE(info, "sluice_sparse_degrees", "auto");
    CHECK_VALUE(info, "sluice_colour", "(none)");
    CHECK_VALUE(info, "colour", "(none)");
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
}

/* A communicator that is several steps away from its session. */
static MPI_Comm descendant_of(MPI_Session session)
{
    MPI_Group all, reversed;
    MPI_Comm comm, part;
    MPI_Group_from_session_pset(session, "mpi://world", &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
    MPI_Comm_create_from_group(reversed, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_split(comm, rank, 0, &part);
    MPI_Comm_free(&comm);
    MPI_Group_free(&reversed);
    MPI_Group_free(&all);
    return part;
}

JOB_TEST(a_session_hands_down_the_kinds_of_memory_that_it_can_grant)
{
    static const char *const wanted_and_granted[][2] = {
        {"cuda:device,mpi:win_allocate:alloc_mem,system", "mpi,system,mpi:win_allocate:alloc_mem"},
        {",:,mpi:,system:alloc_mem,mpi:alloc_mem:odd", "mpi,system"},
        {"MPI:Alloc_mem", "mpi,system,MPI:Alloc_mem"},
    };
    for (size_t i = 0; i < sizeof wanted_and_granted / sizeof *wanted_and_granted; i++) {
        MPI_Info info;
        MPI_Session session;
        MPI_Info_create(&info);
        MPI_Info_set(info, "mpi_memory_alloc_kinds", wanted_and_granted[i][0]);
        MPI_Info_set(info, "thread_level", "mpi_thread_funneled");
        MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Info_free(&info);
        MPI_Session_get_info(session, &info);
        CHECK_VALUE(info, "thread_level", "MPI_THREAD_FUNNELED");
        MPI_Info_free(&info);

        MPI_Comm comm = descendant_of(session);
        MPI_Comm_get_info(comm, &info);
        CHECK_VALUE(info, "mpi_memory_alloc_kinds", wanted_and_granted[i][1]);
        MPI_Info_free(&info);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    }
}

JOB_TEST(a_session_lists_its_process_sets)
{
    MPI_Session session;
    MPI_Info info;
    char name[MPI_MAX_PSET_NAME_LEN];
    int count, bytes = sizeof name;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &bytes, name);
    CHECK(strcmp(name, "mpi://WORLD") == 0 && bytes == sizeof "mpi://WORLD");
    MPI_Session_get_pset_info(session, name, &info);
    CHECK_VALUE(info, "mpi_size", "2");
    MPI_Info_free(&info);
    CHECK_ERROR(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, count, &bytes, name), MPI_ERR_ARG,
                "n is 2");
    CHECK_ERROR(MPI_Session_get_pset_info(session, "mpi://MOON", &info), MPI_ERR_ARG, "mpi://MOON");
    MPI_Session_finalize(&(MPI_Session){session});
    job_return_errors();
    CHECK_ERROR(MPI_Session_finalize(&session), MPI_ERR_SESSION, "has been freed");
}
