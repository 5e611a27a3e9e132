add_executable(sluice bench.c info.c main.c run.c sim.c top.c tune.c why.c)
target_link_libraries(sluice PRIVATE sluice_inspect)
add_dependencies(sluice sluice-scribe sluice_swap)
sluice_install(sluice bin)
target_compile_definitions(sluice PRIVATE
                           $<TARGET_PROPERTY:sluice_transport,INTERFACE_COMPILE_DEFINITIONS>)
target_sources(sluice PRIVATE bench_generate.c bench_job.c bench_model.c bench_overlap.c study.c
                              study_options.c)
target_link_libraries(sluice PRIVATE sluice_model sluice_stream)
