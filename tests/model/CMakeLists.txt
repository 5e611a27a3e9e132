sluice_unit_test(model_test SOURCES model_test.c ${PROJECT_SOURCE_DIR}/bench/sandia.c
                 LIBRARIES sluice_model)
target_include_directories(model_test PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_compile_definitions(model_test PRIVATE VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version_1.json")
