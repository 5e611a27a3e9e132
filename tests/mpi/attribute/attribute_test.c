/* Attributes and names: which callbacks run, in what order, and what their failures leave. */
#include "support/job.h"

#include <string.h>

static char letters[] = "abcdefgh";

static struct {
    char calls[64]; /* The letters that values point at: lower case if copied, upper if deleted. */
    char failing;   /* The call that fails. */
    int code;
    char failing_too; /* With MPI_ERR_IO. */
} seen;

static int note(char call)
{
    seen.calls[strlen(seen.calls)] = call;
    if (call == seen.failing_too)
        return MPI_ERR_IO;
    return call == seen.failing ? seen.code : MPI_SUCCESS;
}

#define CHECK_CALLS(wanted) (CHECK(strcmp(seen.calls, wanted) == 0), memset(&seen, 0, sizeof seen))

#define CHECK_NAME(get_name, handle, wanted) \
    do {                                     \
        char name[MPI_MAX_OBJECT_NAME];      \
        int length;                          \
        get_name(handle, name, &length);     \
        CHECK(strcmp(name, wanted) == 0);    \
        CHECK_EQUAL(length, strlen(wanted)); \
    } while (0)

static int copy(MPI_Comm comm, int key, void *extra, void *value, void *copied, int *flag)
{
    void *own;
    MPI_Comm_get_attr(comm, key, &own, flag);
    CHECK(*flag && own == value && extra == &seen);
    *(void **)copied = value;
    return note(*(char *)value);
}

static int erase(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)extra;
    return note((char)(*(char *)value - 'a' + 'A'));
}

static void *attribute(MPI_Comm comm, int key)
{
    void *value = NULL;
    int found;
    MPI_Comm_get_attr(comm, key, &value, &found);
    CHECK_EQUAL(found, value != NULL);
    return value;
}

/* A communicator with the attributes a, b and c, whose keys live only through them. */
static MPI_Comm lettered(int keys[3])
{
    MPI_Comm comm;
    job_return_errors();
    MPI_Comm_dup(WORLD, &comm);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_create_keyval(copy, erase, &keys[i], &seen);
        MPI_Comm_set_attr(comm, keys[i], &letters[i]);
        MPI_Comm_free_keyval(&(int){keys[i]});
    }
    return comm;
}

JOB_TEST(attributes_are_copied_oldest_first_and_deleted_newest_first)
{
    int keys[3];
    MPI_Comm comm = lettered(keys), duplicate, part;
    MPI_Comm_set_attr(comm, keys[0], &letters[3]);
    CHECK_CALLS("A");
    MPI_Comm_split(comm, 0, 0, &part);
    CHECK(!attribute(part, keys[0]));
    MPI_Comm_free(&part);
    MPI_Comm_dup(comm, &duplicate);
    MPI_Comm_free(&comm);
    CHECK_CALLS("bcdDCB");
    MPI_Comm_free(&duplicate);
    CHECK_CALLS("DCB");
    CHECK_ERROR(MPI_Comm_set_attr(WORLD, keys[0], NULL), MPI_ERR_KEYVAL, "has been freed");
}

JOB_TEST(a_failing_callback_gives_its_code_and_loses_nothing)
{
    int keys[3], class;
    MPI_Comm comm = lettered(keys), duplicate = WORLD;
    MPI_Add_error_class(&class);
    seen.failing = 'c', seen.code = class, seen.failing_too = 'B';
    CHECK_EQUAL(MPI_Comm_dup(comm, &duplicate), class);
    CHECK(duplicate == MPI_COMM_NULL);
    CHECK_CALLS("abcBA");
    MPI_Remove_error_class(class);

    seen.failing = 'B', seen.code = -5;
    CHECK_ERROR(MPI_Comm_set_attr(comm, keys[1], letters), MPI_ERR_OTHER, "callback returned -5");
    CHECK_ERROR(MPI_Comm_free(&comm), MPI_ERR_OTHER, "callback returned -5");
    CHECK(attribute(comm, keys[1]) == &letters[1]);
    CHECK_CALLS("BCB");
    MPI_Comm_free(&comm);
    CHECK_CALLS("BA");
}

static int refuse_copy(MPI_Datatype type, int key, void *extra, void *value, void *copied,
                       int *flag)
{
    (void)type, (void)key, (void)extra, (void)value, (void)copied;
    *flag = 0;
    return MPI_ERR_IO;
}

JOB_TEST(a_type_that_cannot_be_duplicated_gives_the_null_handle)
{
    int key;
    MPI_Datatype duplicate = MPI_INT;
    job_return_errors();
    MPI_Type_create_keyval(refuse_copy, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_set_attr(MPI_SHORT, key, letters);
    CHECK(MPI_Type_dup(MPI_SHORT, &duplicate) != MPI_SUCCESS);
    CHECK(duplicate == MPI_DATATYPE_NULL);
    MPI_Type_delete_attr(MPI_SHORT, key);
    MPI_Type_free_keyval(&key);
}

static int erase_all(MPI_Comm comm, int key, void *value, void *keys)
{
    (void)value;
    CHECK_ERROR(MPI_Comm_free(&(MPI_Comm){comm}), MPI_ERR_OTHER, "in use by a delete callback");
    MPI_Comm_delete_attr(comm, ((int *)keys)[1]);
    MPI_Comm_delete_attr(comm, key);
    MPI_Comm_free_keyval(&(int){key});
    return MPI_Comm_free_keyval(&key);
}

JOB_TEST(a_callback_may_delete_attributes_and_free_its_key)
{
    int keys[3], key;
    MPI_Comm comm = lettered(keys);
    MPI_Keyval_create(MPI_NULL_COPY_FN, erase_all, &key, keys);
    MPI_Attr_put(comm, key, letters);
    CHECK_EQUAL(MPI_Comm_free(&comm), MPI_SUCCESS);
    CHECK_CALLS("BCA");
    CHECK_ERROR(MPI_Keyval_free(&key), MPI_ERR_KEYVAL, "has been freed");
}

JOB_TEST(the_predefined_callbacks_copy_or_drop)
{
    int kept, dropped, found;
    void *value;
    MPI_Datatype type;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &kept, NULL);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &dropped, NULL);
    MPI_Type_set_attr(MPI_INT, kept, letters);
    MPI_Type_set_attr(MPI_INT, dropped, letters);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_get_attr(type, kept, &value, &found);
    CHECK(found && value == letters);
    MPI_Type_get_attr(type, dropped, &value, &found);
    CHECK(!found);
    MPI_Type_free(&type);
    MPI_Type_free_keyval(&kept);
    CHECK_EQUAL(kept, MPI_KEYVAL_INVALID);
}

static int erase_of_type(MPI_Datatype type, int key, void *value, void *extra)
{
    CHECK(type == *(MPI_Datatype *)extra);
    return erase(WORLD, key, value, extra);
}

JOB_TEST(a_types_attributes_go_with_the_last_handle)
{
    MPI_Datatype inner, outer, decoded;
    int key, count;
    MPI_Type_contiguous(2, MPI_INT, &inner);
    MPI_Type_contiguous(2, inner, &outer);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, erase_of_type, &key, &inner);
    MPI_Type_set_attr(inner, key, letters);
    MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &decoded);
    MPI_Type_free(&decoded);
    CHECK_CALLS("");
    MPI_Type_free(&inner);
    CHECK_CALLS("A");
    MPI_Type_free(&outer);
    CHECK_CALLS("");
}

static int erase_of_win(MPI_Win win, int key, void *value, void *extra)
{
    CHECK(win == *(MPI_Win *)extra);
    return erase(WORLD, key, value, extra);
}

static void *attribute_of_win(MPI_Win win, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

JOB_TEST(a_window_has_predefined_attributes_and_the_programs)
{
    MPI_Win win;
    void *base;
    int key;
    MPI_Win_allocate(24, 8, MPI_INFO_NULL, WORLD, &base, &win);
    CHECK(attribute_of_win(win, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)attribute_of_win(win, MPI_WIN_SIZE), 24);
    CHECK_EQUAL(*(int *)attribute_of_win(win, MPI_WIN_DISP_UNIT), 8);
    CHECK_EQUAL(*(int *)attribute_of_win(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_ALLOCATE);
    CHECK_EQUAL(*(int *)attribute_of_win(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, erase_of_win, &key, &win);
    MPI_Win_set_attr(win, key, letters);
    CHECK(attribute_of_win(win, key) == letters);
    MPI_Win_set_name(win, "halo");
    CHECK_NAME(MPI_Win_get_name, win, "halo");
    MPI_Win_free(&win);
    CHECK_CALLS("A");
    CHECK_NAME(MPI_Win_get_name, win, "MPI_WIN_NULL");
}

JOB_TEST(a_key_serves_one_kind_of_object)
{
    int key, predefined = MPI_TAG_UB;
    job_return_errors();
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    CHECK_ERROR(MPI_Comm_set_attr(WORLD, key, NULL), MPI_ERR_KEYVAL, "for datatypes, not for comm");
    CHECK_ERROR(MPI_Comm_free_keyval(&key), MPI_ERR_KEYVAL, "for datatypes");
    CHECK_ERROR(MPI_Comm_delete_attr(WORLD, MPI_KEYVAL_INVALID), MPI_ERR_KEYVAL, "KEYVAL_INVALID");
    CHECK_ERROR(MPI_Comm_set_attr(WORLD, predefined, NULL), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_free_keyval(&predefined), MPI_ERR_KEYVAL, "predefined");
    CHECK_EQUAL(MPI_Type_free_keyval(&key), MPI_SUCCESS);
}

JOB_TEST(names_are_trimmed_cut_and_not_inherited)
{
    CHECK_NAME(MPI_Comm_get_name, WORLD, "MPI_COMM_WORLD");
    CHECK_NAME(MPI_Comm_get_name, MPI_COMM_NULL, "MPI_COMM_NULL");
    CHECK_NAME(MPI_Type_get_name, MPI_DOUBLE_INT, "MPI_DOUBLE_INT");
    CHECK_NAME(MPI_Type_get_name, MPI_C_FLOAT_COMPLEX, "MPI_C_COMPLEX");
    CHECK_NAME(MPI_Type_get_name, MPI_LONG_LONG, "MPI_LONG_LONG_INT");
    CHECK_NAME(MPI_Type_get_name, MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL");
    MPI_Comm_set_name(MPI_COMM_SELF, " all alone  ");
    CHECK_NAME(MPI_Comm_get_name, MPI_COMM_SELF, " all alone");

    MPI_Datatype type;
    MPI_Type_dup(MPI_INT, &type);
    CHECK_NAME(MPI_Type_get_name, type, "");
    char long_name[2 * MPI_MAX_OBJECT_NAME] = "";
    MPI_Type_set_name(type, memset(long_name, 'x', sizeof long_name - 1));
    CHECK_NAME(MPI_Type_get_name, type, long_name + MPI_MAX_OBJECT_NAME);
    MPI_Type_free(&type);
}
