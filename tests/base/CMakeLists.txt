foreach(part copy settings table)
    sluice_unit_test(base_${part} SOURCES ${part}_test.c LIBRARIES sluice_base)
endforeach()
