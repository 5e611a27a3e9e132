/* Reads a list of edges, one to a line, as SNAP and spreadsheets write them.
 *
 * A line has two page numbers, with blanks, commas, semicolons or bars between. Comments, blank
 * lines and any headings above the first edge are skipped. If there are more columns, the edge is
 * in those that a heading calls source and target, or else in the first two. */
#ifndef PAGERANK_EDGE_LIST_H
#define PAGERANK_EDGE_LIST_H
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct edge {
    int64_t source, target;
};

/* It starts zeroed, but for the file. */
struct edge_list {
    FILE *file;
    int64_t line;
    int named_count;  /* The columns of a heading that names both ends of an edge. */
    int column_count; /* Of the first edge. */
    int source_column, target_column;
    bool has_other_columns;
    char error[200]; /* Empty, or what is wrong with the line. */
};

/* Returns false at the end of the file, or at an error. */
bool read_edge(struct edge_list *list, struct edge *edge);

#endif
