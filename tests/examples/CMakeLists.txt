sluice_launch_test(pagerank_test)

# Python is not built with the sanitizers, so it cannot load a library that is.
if(NOT SLUICE_SANITIZE)
    sluice_launch_test(kmeans_test)
endif()

if(TARGET sift)
    add_executable(serial_sift serial_sift.c)
    target_link_libraries(serial_sift PRIVATE vlfeat m)
    sluice_launch_test(sift_test)
endif()
