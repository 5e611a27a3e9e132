#include "mpi/tools/control.h"

#include "base/settings.h"
#include "mpi/datatype/datatype.h"
#include "mpi/phase/phase.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_TEXT_BYTES = 1024 };

struct sl_table sl_cvar_handles =
    SL_TABLE("handles of control variables", struct sl_cvar_handle, NULL, 0);

static enum sl_predefined_type type_of(const struct sl_setting *setting)
{
    if (setting->type == SL_SETTING_TEXT)
        return SL_TYPE_CHAR;
    bool is_named = setting->type == SL_SETTING_CHOICE || setting->type == SL_SETTING_SWITCH;
    return is_named ? SL_TYPE_INT : SL_TYPE_COUNT;
}

static struct sl_enumeration *enumeration_of(const struct sl_setting *setting)
{
    static const char *const positions[] = {"off", "on", NULL};
    if (type_of(setting) != SL_TYPE_INT)
        return NULL;
    return sl_enumeration_named(setting->name, setting->choices ? setting->choices : positions);
}

static enum sl_scope scope_of(const struct sl_setting *setting)
{
    if (setting->override == SL_OVERRIDE_NEVER)
        return SL_SCOPE_READONLY;
    return setting->override == SL_OVERRIDE_AT_START_ALIKE ? SL_SCOPE_ALL_EQUAL : SL_SCOPE_LOCAL;
}

int sl_cvar_count(void)
{
    int count = 0;
    while (sl_setting_table[count].name)
        count++;
    return count;
}

void sl_cvars_end(void)
{
    for (void *handle = NULL; (handle = sl_table_next(&sl_cvar_handles, handle));)
        sl_table_delete(&sl_cvar_handles, handle);
}

sl_status sl_t_cvar_get_num(int *count)
{
    *count = sl_cvar_count();
    return SL_OK;
}

sl_status sl_t_cvar_get_index(const char *name, int *index)
{
    return sl_tools_find_name(name, sl_setting_table, sizeof *sl_setting_table, sl_cvar_count(),
                              index);
}

sl_status sl_t_cvar_get_info(int index, const char **name, enum sl_verbosity *verbosity,
                             struct sl_datatype **type, struct sl_enumeration **enumeration,
                             const char **description, enum sl_scope *scope)
{
    sl_status status = sl_tools_require_index(index, sl_cvar_count());
    if (status != SL_OK)
        return status;
    const struct sl_setting *setting = &sl_setting_table[index];
    *name = setting->name;
    *verbosity = SL_FOR_USERS;
    *type = &sl_predefined_datatypes[type_of(setting)];
    *enumeration = enumeration_of(setting);
    *description = setting->help;
    *scope = scope_of(setting);
    return SL_OK;
}

sl_status sl_t_cvar_handle_alloc(int index, struct sl_cvar_handle **handle, int *count)
{
    sl_status status = sl_tools_require_index(index, sl_cvar_count());
    if (status != SL_OK)
        return status;
    const struct sl_setting *setting = &sl_setting_table[index];
    *count = setting->text ? SL_MAX((int)strlen(*setting->text) + 1, LEAST_TEXT_BYTES) : 1;
    *handle = sl_table_new(&sl_cvar_handles);
    (*handle)->setting = setting;
    (*handle)->count = *count;
    return SL_OK;
}

sl_status sl_t_cvar_handle_free(struct sl_cvar_handle **handle)
{
    sl_table_delete(&sl_cvar_handles, *handle);
    *handle = NULL;
    return SL_OK;
}

sl_status sl_t_cvar_read(const struct sl_cvar_handle *handle, void *buffer)
{
    const struct sl_setting *setting = handle->setting;
    if (type_of(setting) == SL_TYPE_CHAR)
        snprintf(buffer, (size_t)handle->count, "%s", *setting->text);
    else if (type_of(setting) == SL_TYPE_INT)
        *(int *)buffer = (int)*setting->value;
    else
        memcpy(buffer, setting->value, sizeof *setting->value);
    return SL_OK;
}

static sl_status write_number(const struct sl_setting *setting, const void *buffer)
{
    int64_t value;
    bool is_allowed;
    if (type_of(setting) == SL_TYPE_INT) {
        value = *(const int *)buffer;
        is_allowed = value >= 0 && value < enumeration_of(setting)->count;
    } else {
        memcpy(&value, buffer, sizeof value);
        is_allowed = value >= setting->least && value <= setting->most;
    }
    if (!is_allowed)
        return SL_TOOL_INVALID;
    sl_setting_override(setting, value);
    return SL_OK;
}

sl_status sl_t_cvar_write(const struct sl_cvar_handle *handle, const void *buffer)
{
    const struct sl_setting *setting = handle->setting;
    if (setting->override == SL_OVERRIDE_NEVER ||
        (setting->override != SL_OVERRIDE_ANY_TIME && sl_phase != SL_BEFORE_INIT))
        return SL_TOOL_CVAR_SET_NEVER;
    if (type_of(setting) != SL_TYPE_CHAR)
        return write_number(setting, buffer);
    if (strnlen(buffer, (size_t)handle->count) == (size_t)handle->count)
        return SL_TOOL_INVALID;
    sl_setting_override_text(setting, buffer);
    return SL_OK;
}
