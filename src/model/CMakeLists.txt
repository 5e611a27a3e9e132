add_library(sluice_model STATIC file.c fit.c model.c)
target_link_libraries(sluice_model PUBLIC sluice_base PkgConfig::JANSSON m)
