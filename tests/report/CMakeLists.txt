sluice_unit_test(report_test SOURCES report_test.c digest_fuzz.c made_up_job.c ports_cases.c
                 LIBRARIES sluice_report)

add_executable(traffic_job traffic_job.c)
target_link_libraries(traffic_job PRIVATE mpi)
sluice_launch_test(reporting_test)
sluice_launch_test(top_test)

# The page is the same in every build.
if(NOT SLUICE_SANITIZE)
    sluice_launch_test(page_test)
endif()
