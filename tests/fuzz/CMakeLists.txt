# Each NAME_fuzz.c under tests/ defines LLVMFuzzerTestOneInput and becomes a program in fuzzers/,
# which scripts/fuzz runs. It may call any layer that is linked here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/*_fuzz.c)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
add_custom_target(fuzzers)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name}er ${source})
    target_link_libraries(${name}er PRIVATE sluice_inspect sluice_sim sluice_mpi sluice_transport pagerank_edge_list)
    target_link_options(${name}er PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name}er)
endforeach()
