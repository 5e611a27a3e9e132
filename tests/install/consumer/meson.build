project('consumer', 'c', 'cpp')
executable('sum', 'sum.c', dependencies: dependency('mpi'))
executable('sum_cxx', 'sum.cpp', dependencies: dependency('mpi', language: 'cpp'))
if get_option('fortran')
    add_languages('fortran', native: false)
    executable('sum_fortran', 'sum.f90', dependencies: dependency('mpi', language: 'fortran'))
endif
