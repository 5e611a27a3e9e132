add_library(sluice_datatype STATIC
            array.c constructors.c datatype.c layout.c measure.c move.c pack.c predefined.c)
target_link_libraries(sluice_datatype PUBLIC sluice_attribute sluice_base)
