add_library(sluice_op STATIC avx2.c baseline.c identity.c location.c op.c)
target_link_libraries(sluice_op PUBLIC sluice_datatype sluice_stream)

# A result must not depend on whether the processor fuses a multiply with an add, and a quiet
# comparison must stay quiet.
target_compile_options(sluice_op PRIVATE -ffp-contract=off -ftrapping-math)
