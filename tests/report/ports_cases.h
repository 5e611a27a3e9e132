#ifndef TESTS_REPORT_PORTS_CASES_H
#define TESTS_REPORT_PORTS_CASES_H

void ports_are_read_from_a_made_up_tree(void **state);

#endif
