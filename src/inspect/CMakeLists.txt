pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.11)

add_library(sluice_inspect INTERFACE)
target_link_libraries(sluice_inspect INTERFACE sluice_launch PkgConfig::JANSSON)
