sluice_unit_test(policy_credit SOURCES credit_test.c LIBRARIES sluice_policy)
