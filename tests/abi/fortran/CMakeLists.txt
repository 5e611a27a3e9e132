add_executable(abi_fortran main.f90 checks.f90 callbacks.f90 from_c.c legacy.f sections.f90
                           values.f90)
target_link_libraries(abi_fortran PRIVATE mpifort)
# Callbacks have arguments that they do not need, and the numbers compared are whole.
target_compile_options(abi_fortran PRIVATE
                       "$<$<COMPILE_LANGUAGE:Fortran>:-O1;-Wno-unused-dummy-argument;-Wno-compare-reals>")
# As every program that includes mpif.h.
set_source_files_properties(legacy.f PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

add_test(NAME abi_fortran.3 COMMAND mpiexec -n 3 $<TARGET_FILE:abi_fortran>)
add_test(NAME halo_fortran.4 COMMAND mpiexec -n 4 $<TARGET_FILE:halo_fortran>)
set_tests_properties(abi_fortran.3 halo_fortran.4 PROPERTIES TIMEOUT 300)
sluice_launch_test(fortran_test)
