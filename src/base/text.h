/* Reading what people type: numbers, sizes and words. Blanks around them and case do not count. */
#ifndef SL_BASE_TEXT_H
#define SL_BASE_TEXT_H
#include <stdbool.h>
#include <stdint.h>

/* A blank in text that was copied from a web page. */
#define SL_NO_BREAK_SPACE "\xc2\xa0"

/* A whole decimal number from `least` to `most`. */
bool sl_parse_integer(const char *text, int64_t least, int64_t most, int64_t *out);

/* A whole number of bytes, with an optional unit: K, M, G or T (powers of 1024), then B or iB. */
bool sl_parse_bytes(const char *text, int64_t *out);

enum { SL_BYTES_TEXT = 24 };

/* Writes a size in the largest unit that keeps it whole, and returns `text`. */
char *sl_format_bytes(int64_t bytes, char text[SL_BYTES_TEXT]);

/* The position of `text` in a list that ends with NULL, or -1. */
int sl_find_word(const char *text, const char *const *words);

/* Whether a setting that would name a file says that there is none: "off", "none" and the like. */
bool sl_names_no_file(const char *text);

enum { SL_DISTANCE_LIMIT = 64 };

/* Edits that turn one name into the other, over the first SL_DISTANCE_LIMIT letters of `b`. */
int sl_edit_distance(const char *a, const char *b);

#endif
