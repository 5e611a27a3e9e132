add_library(sluice_boot STATIC alone.c boot.c hosts.c pmi.c pmi_client.c roll.c)
target_link_libraries(sluice_boot PUBLIC sluice_base)

# Only the headers are used here: the library is opened when a launcher calls for it.
option(SLUICE_PMIX "Start under PMIx too, where its headers are found" ON)
pkg_check_modules(PMIX QUIET pmix)
if(SLUICE_PMIX AND PMIX_FOUND)
    target_sources(sluice_boot PRIVATE pmix_client.c)
    target_include_directories(sluice_boot SYSTEM PRIVATE ${PMIX_INCLUDE_DIRS})
    target_link_libraries(sluice_boot PRIVATE ${CMAKE_DL_LIBS})
else()
    message(STATUS "No PMIx: jobs will not start under mpirun or srun --mpi=pmix")
    target_sources(sluice_boot PRIVATE without_pmix.c)
endif()
