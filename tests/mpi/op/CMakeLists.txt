sluice_unit_test(op_kernels SOURCES kernels_test.c reference.c LIBRARIES sluice_op m)
target_compile_options(op_kernels PRIVATE -ffp-contract=off)
sluice_unit_test(op_rules SOURCES rules_test.c LIBRARIES sluice_op m)
