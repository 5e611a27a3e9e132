set(api ${PROJECT_SOURCE_DIR}/api)
file(GLOB call_tables CONFIGURE_DEPENDS ${api}/functions/*.txt ${api}/generator/*.py)
add_custom_command(
    OUTPUT call_names.c
    COMMAND Python3::Interpreter -B -m generator.calls . ${CMAKE_CURRENT_BINARY_DIR}/call_names.c
    WORKING_DIRECTORY ${api}
    DEPENDS ${call_tables}
    VERBATIM)

add_library(sluice_base STATIC buffer.c call_names.c cgroup.c copy.c counters.c draft.c events.c
                               files.c flush.c guest.c hwloc.c loaded.c logbook.c memo.c memory.c
                               prefix.c range.c scribe.c settings.c shelf.c site.c source_line.c
                               status.c table.c text.c traffic.c waits.c)
target_include_directories(sluice_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(sluice_base PUBLIC SL_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# This library uses only the headers of hwloc, which is opened when it is first needed.
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.1)
target_include_directories(sluice_base SYSTEM PUBLIC ${HWLOC_INCLUDE_DIRS})
