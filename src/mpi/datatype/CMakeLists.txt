add_library(sluice_datatype STATIC
            array.c constructors.c datatype.c describe.c external.c layout.c measure.c move.c pack.c
            pack_calls.c predefined.c rescale.c unnamed.c)
target_link_libraries(sluice_datatype PUBLIC sluice_attribute sluice_base)
