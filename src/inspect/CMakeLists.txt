add_library(sluice_inspect STATIC describe.c details.c explain.c fields.c find.c first_failure.c
                                  fold.c folder.c inbox.c live.c nearby.c record.c)
target_sources(sluice_inspect PRIVATE screen.c traffic_view.c traffic_watch.c)
target_link_libraries(sluice_inspect PUBLIC sluice_launch sluice_report)

# mpiexec runs this for a job that has failed, and under other launchers a rank does.
add_executable(sluice-scribe scribe_main.c)
target_link_libraries(sluice-scribe PRIVATE sluice_inspect)
sluice_install(sluice-scribe libexec)
