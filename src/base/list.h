/* Doubly linked lists whose links live in their members. A zeroed list is empty. */
#ifndef SL_BASE_LIST_H
#define SL_BASE_LIST_H
#include <stddef.h>

struct sl_link {
    struct sl_link *previous, *next;
};

struct sl_list {
    struct sl_link *first, *last;
};

/* With `previous` NULL, the link becomes the first. */
static inline void sl_list_insert_after(struct sl_list *list, struct sl_link *previous,
                                        struct sl_link *link)
{
    struct sl_link *next = previous ? previous->next : list->first;
    *link = (struct sl_link){previous, next};
    *(previous ? &previous->next : &list->first) = link;
    *(next ? &next->previous : &list->last) = link;
}

static inline void sl_list_append(struct sl_list *list, struct sl_link *link)
{
    sl_list_insert_after(list, list->last, link);
}

static inline void sl_list_remove(struct sl_list *list, struct sl_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

static inline void sl_list_remove_first(struct sl_list *list)
{
    list->first = list->first->next;
    *(list->first ? &list->first->previous : &list->last) = NULL;
}

#endif
