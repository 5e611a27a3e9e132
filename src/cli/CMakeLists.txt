add_executable(sluice bench.c info.c main.c)
target_link_libraries(sluice PRIVATE sluice_base)
set_target_properties(sluice PROPERTIES INSTALL_RPATH "")
install(TARGETS sluice RUNTIME DESTINATION bin)
