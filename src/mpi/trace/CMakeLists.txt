# Only the headers are used here: the library is opened when a trace starts.
option(SLUICE_OTF2 "Record and replay traces, where OTF2 is found" ON)
pkg_check_modules(OTF2 QUIET otf2>=3.0)
find_library(OTF2_LIBRARY otf2 HINTS ${OTF2_LIBRARY_DIRS})
if(SLUICE_OTF2 AND OTF2_FOUND AND OTF2_LIBRARY)
    # Distributions give the library different names.
    file(REAL_PATH ${OTF2_LIBRARY} soname)
    string(REGEX MATCH "[^/]+[.]so[.][0-9]+" soname ${soname})
    target_sources(sluice_mpi PRIVATE archive.c clocks.c collectives.c definitions.c library.c
                                      objects.c one_sided.c recorder.c requests.c transfers.c)
    target_include_directories(sluice_mpi SYSTEM PRIVATE ${OTF2_INCLUDE_DIRS})
    set_source_files_properties(library.c TARGET_DIRECTORY sluice_mpi PROPERTIES
                                COMPILE_DEFINITIONS SL_OTF2_SONAME="${soname}")
    target_link_libraries(sluice_mpi PRIVATE ${CMAKE_DL_LIBS})
    set(SLUICE_HAS_OTF2 ON CACHE INTERNAL "")
else()
    message(STATUS "No OTF2 3: mpiexec --trace will not work")
    target_sources(sluice_mpi PRIVATE without_otf2.c)
    set(SLUICE_HAS_OTF2 OFF CACHE INTERNAL "")
endif()
