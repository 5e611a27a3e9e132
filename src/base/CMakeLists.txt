add_library(sluice_base STATIC copy.c counters.c events.c guest.c logbook.c memory.c prefix.c range.c
                               settings.c status.c table.c text.c)
target_include_directories(sluice_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(sluice_base PUBLIC SL_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice_base PUBLIC Threads::Threads)
