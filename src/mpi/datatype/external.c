/* The layout says where a type's bytes are, and its blocks say which numbers they are. So the usual
 * packing fills or drains a small window, while a walk over the blocks converts what is in it. */
#include "mpi/datatype/external.h"

#include "mpi/datatype/float128.h"

#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER == __LITTLE_ENDIAN, "numbers are reversed");

enum { WINDOW_BYTES = 4 * SL_KIB };

enum form { REVERSED, COMPLEX, LOGICAL, NARROWED, NARROWED_SIGNED, EXTENDED };

static const uint8_t form_of[SL_PREDEFINED_TYPES] = {
    [SL_TYPE_WCHAR] = NARROWED,
    [SL_TYPE_UNSIGNED_LONG] = NARROWED,
    [SL_TYPE_LONG] = NARROWED_SIGNED,
    [SL_TYPE_LONG_DOUBLE] = EXTENDED,
    [SL_TYPE_C_LONG_DOUBLE_COMPLEX] = EXTENDED,
    [SL_TYPE_CXX_LONG_DOUBLE_COMPLEX] = EXTENDED,

    [SL_TYPE_C_FLOAT_COMPLEX] = COMPLEX,
    [SL_TYPE_C_DOUBLE_COMPLEX] = COMPLEX,
    [SL_TYPE_CXX_FLOAT_COMPLEX] = COMPLEX,
    [SL_TYPE_CXX_DOUBLE_COMPLEX] = COMPLEX,
    [SL_TYPE_COMPLEX] = COMPLEX,
    [SL_TYPE_DOUBLE_COMPLEX] = COMPLEX,
    [SL_TYPE_COMPLEX4] = COMPLEX,
    [SL_TYPE_COMPLEX8] = COMPLEX,
    [SL_TYPE_COMPLEX16] = COMPLEX,
    [SL_TYPE_COMPLEX32] = COMPLEX,

    [SL_TYPE_C_BOOL] = LOGICAL,
    [SL_TYPE_CXX_BOOL] = LOGICAL,
    [SL_TYPE_LOGICAL] = LOGICAL,
    [SL_TYPE_LOGICAL1] = LOGICAL,
    [SL_TYPE_LOGICAL2] = LOGICAL,
    [SL_TYPE_LOGICAL4] = LOGICAL,
    [SL_TYPE_LOGICAL8] = LOGICAL,
    [SL_TYPE_LOGICAL16] = LOGICAL,
};

/* Numbers of at most 8 bytes. */
SL_INLINE void reverse_words(char *to, const char *from, sl_count bytes, size_t width)
{
    for (sl_count at = 0; at < bytes; at += (sl_count)width) {
        uint64_t word = 0;
        memcpy(&word, from + at, width);
        word = htobe64(word) >> (64 - 8 * width);
        memcpy(to + at, &word, width);
    }
}

static void reverse(char *to, const char *from, sl_count bytes, sl_count width)
{
    if (width == 1) {
        memcpy(to, from, (size_t)bytes);
    } else if (width == 2) {
        reverse_words(to, from, bytes, 2);
    } else if (width == 4) {
        reverse_words(to, from, bytes, 4);
    } else if (width == 8) {
        reverse_words(to, from, bytes, 8);
    } else {
        for (sl_count at = 0; at < bytes; at += 8)
            reverse_words(to + at, from + (at ^ 8), 8, 8);
    }
}

static sl_status narrow(char *to, const char *from, sl_count count, const struct sl_datatype *basic)
{
    bool is_signed = form_of[basic->basic] == NARROWED_SIGNED;
    for (; count > 0; count--, to += basic->external_size, from += basic->size) {
        int64_t value = 0;
        memcpy(&value, from, (size_t)basic->size);
        if (is_signed ? value != (int32_t)value : value >> 8 * basic->external_size != 0)
            return sl_fail(SL_ERR_CONVERSION,
                           "the %s %#" PRIx64 " does not fit in its %" PRId64
                           " bytes of external32",
                           basic->name, (uint64_t)value, basic->external_size);
        reverse(to, from, basic->external_size, basic->external_size);
    }
    return SL_OK;
}

static void widen(char *to, const char *from, sl_count count, const struct sl_datatype *basic)
{
    bool is_signed = form_of[basic->basic] == NARROWED_SIGNED;
    for (; count > 0; count--, to += basic->size, from += basic->external_size) {
        memset(to, is_signed && (signed char)*from < 0 ? 0xff : 0, (size_t)basic->size);
        reverse(to, from, basic->external_size, basic->external_size);
    }
}

static void pack_extended(char *to, const char *from, sl_count bytes)
{
    for (sl_count at = 0; at < bytes; at += sizeof(float128)) {
        long double value;
        memcpy(&value, from + at, sizeof value);
        float128 wide = value;
        reverse(to + at, (const char *)&wide, sizeof wide, sizeof wide);
    }
}

static void unpack_extended(char *to, const char *from, sl_count bytes)
{
    enum { USED_BYTES = LDBL_MANT_DIG == 64 ? 10 : 16 };
    memset(to, 0, (size_t)bytes);
    for (sl_count at = 0; at < bytes; at += sizeof(float128)) {
        float128 wide;
        reverse((char *)&wide, from + at, sizeof wide, sizeof wide);
        long double value = (long double)wide;
        memcpy(to + at, &value, USED_BYTES);
    }
}

/* Any bit that is set means true, which becomes 1. */
static void convert_logicals(char *to, const char *from, sl_count bytes, sl_count width, bool packs)
{
    static const char falsehood[16];
    memset(to, 0, (size_t)bytes);
    for (sl_count at = 0; at < bytes; at += width)
        to[packs ? at + width - 1 : at] = (char)(memcmp(from + at, falsehood, (size_t)width) != 0);
}

static sl_status convert_numbers(char *to, const char *from, sl_count count,
                                 const struct sl_datatype *basic, bool packs)
{
    sl_count bytes = count * basic->size;
    switch (form_of[basic->basic]) {
    case REVERSED:
        reverse(to, from, bytes, basic->size);
        break;
    case COMPLEX:
        reverse(to, from, bytes, basic->size / 2);
        break;
    case LOGICAL:
        convert_logicals(to, from, bytes, basic->size, packs);
        break;
    case EXTENDED:
        (packs ? pack_extended : unpack_extended)(to, from, bytes);
        break;
    default:
        if (packs)
            return narrow(to, from, count, basic);
        widen(to, from, count, basic);
    }
    return SL_OK;
}

struct conversion {
    const struct sl_datatype *type;
    void *buffer;
    char *external;
    bool packs;
    sl_status status;
    sl_count start, end; /* In the packed form: of the window, and of all that is converted. */
    sl_count used;       /* Bytes of the window that are done with, or filled. */
    char window[WINDOW_BYTES];
};

/* Moves the window past the bytes that have been used. */
static void slide(struct conversion *c)
{
    if (!c->packs)
        sl_datatype_unpack(c->type, c->buffer, c->start, c->window, c->used);
    c->start += c->used;
    c->used = 0;
    if (c->packs)
        sl_datatype_pack(c->type, c->buffer, c->start, c->window,
                         SL_MIN(c->end - c->start, WINDOW_BYTES));
}

static void convert_run(struct conversion *c, const struct sl_datatype *basic, sl_count count)
{
    while (count > 0 && c->status == SL_OK) {
        if (c->used + basic->size > WINDOW_BYTES)
            slide(c);
        sl_count part = count == 1 ? 1 : SL_MIN(count, (WINDOW_BYTES - c->used) / basic->size);
        char *native = c->window + c->used;
        c->status = convert_numbers(c->packs ? c->external : native,
                                    c->packs ? native : c->external, part, basic, c->packs);
        c->used += part * basic->size;
        c->external += part * basic->external_size;
        count -= part;
    }
}

/* Converts `count` basic elements of a row of `type`, after skipping `skip`. */
static void walk(struct conversion *c, const struct sl_datatype *type, sl_count skip,
                 sl_count count)
{
    /* Only a struct or a pair does more than repeat an older type. */
    while (type->basic == SL_TYPE_MIXED && type->blocks.type)
        type = type->blocks.type;
    if (type->basic != SL_TYPE_MIXED)
        type = &sl_predefined_datatypes[type->basic];
    const struct sl_blocks *blocks = &type->blocks;
    if (!blocks->types) {
        convert_run(c, type, count);
        return;
    }

    skip %= type->basic_count;
    for (sl_count i = 0; count > 0 && c->status == SL_OK; i = i + 1 < blocks->count ? i + 1 : 0) {
        struct sl_block block = sl_block_at(blocks, i);
        sl_count held = block.length * block.type->basic_count;
        sl_count part = SL_MIN(count, held - skip);
        if (part > 0) {
            walk(c, block.type, skip, part);
            count -= part;
        }
        skip = SL_MAX(skip - held, 0);
    }
}

static sl_status convert(const struct sl_datatype *type, void *buffer, sl_count first,
                         sl_count count, char *external, bool packs)
{
    if (count == 0)
        return SL_OK;
    /* No initialiser, which would clear the window. */
    struct conversion c;
    c.type = type;
    c.buffer = buffer;
    c.external = external;
    c.packs = packs;
    c.status = SL_OK;
    c.start = sl_datatype_translate(type, first, SL_BASIC_ELEMENTS, SL_BYTES);
    c.end = sl_datatype_translate(type, first + count, SL_BASIC_ELEMENTS, SL_BYTES);
    c.used = 0;
    slide(&c);
    walk(&c, type, first, count);
    if (!packs)
        slide(&c);
    return c.status;
}

sl_status sl_external_pack(const struct sl_datatype *type, const void *buffer, sl_count first,
                           sl_count count, void *external)
{
    return convert(type, (void *)buffer, first, count, external, true);
}

sl_status sl_external_unpack(const struct sl_datatype *type, void *buffer, sl_count first,
                             sl_count count, const void *external)
{
    return convert(type, buffer, first, count, (char *)external, false);
}
