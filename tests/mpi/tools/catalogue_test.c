/* What MPI_T tells of its variables, events and categories. */
#include "mpi/tools/tools_test.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 64, MOST_MEMBERS = 64, PAGE_BYTES = 16384 };

static void check_documented(const char *name)
{
    static char page[PAGE_BYTES];
    if (!*page) {
        const char *path = getenv("TOOLS_PAGE");
        FILE *file = path ? fopen(path, "r") : NULL;
        CHECK(file && fread(page, 1, sizeof page - 1, file) > 0);
        fclose(file);
    }
    char quoted[NAME_BYTES + 2];
    snprintf(quoted, sizeof quoted, "`%s`", name);
    if (!strstr(page, quoted))
        job_fail(__FILE__, __LINE__, "the page on tools lacks %s", quoted);
}

static void check_item(MPI_T_enum enumeration, int index, const char *wanted)
{
    char name[NAME_BYTES];
    int value;
    OK(MPI_T_enum_get_item(enumeration, index, &value, name, &(int){sizeof name}));
    CHECK_EQUAL(value, index);
    CHECK(strcmp(name, wanted) == 0);
}

JOB_TEST(a_choice_is_an_int_with_an_enumeration)
{
    int index, scope, binding, count;
    MPI_Datatype type;
    MPI_T_enum choices, again;
    OK(MPI_T_cvar_get_index("SLUICE_CREDITS", &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &type, &choices, NULL, NULL, &binding, &scope));
    CHECK(type == MPI_INT && binding == MPI_T_BIND_NO_OBJECT && scope == MPI_T_SCOPE_ALL_EQ);
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &again, NULL, NULL, NULL, NULL));
    CHECK(again == choices);
    OK(MPI_T_enum_get_info(choices, &count, NULL, NULL));
    CHECK_EQUAL(count, 2);
    check_item(choices, 1, "static");
    CHECK_EQUAL(MPI_T_enum_get_item(choices, 2, NULL, NULL, NULL), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
}

JOB_TEST(a_text_is_cut_to_its_room_and_its_whole_length_is_told)
{
    char name[] = "#######";
    int index, length = 0;
    OK(MPI_T_category_get_index("matching", &index));
    OK(MPI_T_category_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK(length == sizeof "matching" && *name == '#');
    length = 4;
    OK(MPI_T_category_get_info(index, name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK(length == sizeof "matching" && memcmp(name, "mat\0###", sizeof name) == 0);
}

JOB_TEST(every_performance_variable_is_found_by_its_name_and_class)
{
    int count, class, found;
    OK(MPI_T_pvar_get_num(&count));
    for (int i = 0; i <= count; i++) {
        char name[NAME_BYTES];
        int code = MPI_T_pvar_get_info(i, name, &(int){sizeof name}, NULL, &class, NULL, NULL, NULL,
                                       NULL, NULL, NULL, NULL, NULL);
        CHECK_EQUAL(code, i < count ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX);
        if (i == count)
            break;
        OK(MPI_T_pvar_get_index(name, class, &found));
        CHECK_EQUAL(found, i);
        CHECK_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_STATE, &found),
                    MPI_T_ERR_INVALID_NAME);
        CHECK_EQUAL(class == MPI_T_PVAR_CLASS_HIGHWATERMARK, strstr(name, "_peak") != NULL);
        check_documented(name);
    }
}

JOB_TEST(every_event_describes_its_elements)
{
    int count, found;
    OK(MPI_T_event_get_num(&count));
    for (int i = 0; i < count; i++) {
        char name[NAME_BYTES];
        MPI_Datatype types[3] = {[2] = MPI_BYTE};
        MPI_Aint displacements[2];
        MPI_T_enum names;
        MPI_Info info;
        int elements = 2;
        OK(MPI_T_event_get_info(i, name, &(int){sizeof name}, NULL, types, displacements, &elements,
                                &names, &info, NULL, NULL, NULL));
        CHECK(types[1] == MPI_COUNT && types[2] == MPI_BYTE);
        CHECK_EQUAL(displacements[1], sizeof(MPI_Count));
        check_item(names, elements - 1, elements == 3 ? "bytes" : "envelopes");
        OK(MPI_Info_free(&info));
        OK(MPI_T_event_get_index(name, &found));
        CHECK_EQUAL(found, i);
        check_documented(name);
    }
}

/* Returns how many there are under this category, at any depth, and marks them. */
static int mark_members(int category, int (*list)(int, int, int[]), char *marks)
{
    int members[MOST_MEMBERS], inner[MOST_MEMBERS], inner_count, count = 0;
    memset(members, -1, sizeof members);
    OK(list(category, MOST_MEMBERS - 1, members));
    for (; members[count] >= 0; count++)
        CHECK_EQUAL(marks[members[count]]++, 0);
    OK(MPI_T_category_get_info(category, NULL, NULL, NULL, NULL, NULL, NULL, &inner_count));
    OK(MPI_T_category_get_categories(category, inner_count, inner));
    for (int i = 0; i < inner_count; i++)
        count += mark_members(inner[i], list, marks);
    return count;
}

JOB_TEST(everything_is_in_one_category_under_the_root)
{
    int root, cvars, pvars, events, categories;
    OK(MPI_T_category_get_index("sluice", &root));
    OK(MPI_T_cvar_get_num(&cvars));
    OK(MPI_T_pvar_get_num(&pvars));
    OK(MPI_T_event_get_num(&events));
    OK(MPI_T_category_get_num(&categories));
    char marks[4][MOST_MEMBERS] = {""};
    CHECK_EQUAL(mark_members(root, MPI_T_category_get_cvars, marks[0]), cvars);
    CHECK_EQUAL(mark_members(root, MPI_T_category_get_pvars, marks[1]), pvars);
    CHECK_EQUAL(mark_members(root, MPI_T_category_get_events, marks[2]), events);
    CHECK_EQUAL(mark_members(root, MPI_T_category_get_categories, marks[3]), categories - 1);
    CHECK_EQUAL(MPI_T_category_get_num_events(categories, &events), MPI_T_ERR_INVALID_INDEX);
}

JOB_TEST(a_bad_argument_reaches_no_error_handler)
{
    CHECK_EQUAL(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_cvar_get_index(NULL, &(int){0}), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_category_get_pvars(0, -1, &(int){0}), MPI_T_ERR_INVALID);
    CHECK_ERROR(MPI_T_cvar_get_index("SLUICE_", &(int){0}), MPI_T_ERR_INVALID_NAME, "that name");
}
