#include "abi/mpich/bridge.h"

#include "abi/mpich/fortran_attributes.h"
#include "abi/mpich/sections.h"
#include "base/memory.h"

const struct abi_bridge sluice_fortran_bridge = {
    .allocate = sl_alloc,
    .adopt_keyval = abi_adopt_keyval,
    .mark_integer = abi_mark_integer,
    .get_integer = abi_get_integer,
    .fit = abi_section_fit,
    .copy = abi_section_copy,
    .refuse_gaps = abi_refuse_gaps,
    .let_go = abi_sections_let_go,
};
