# Language level, warnings, optimisation and sanitizers for every target.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(SLUICE_DEBUG_LEVEL 2 CACHE STRING "How much debugging information a release has, as for -g")
set(CMAKE_C_FLAGS_RELEASE "-O2 -g${SLUICE_DEBUG_LEVEL} -DNDEBUG")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>"
                    -fno-plt -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

option(SLUICE_WERROR "Treat warnings as errors" OFF)
if(SLUICE_WERROR)
    add_compile_options(-Werror)
endif()

set(SLUICE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(SLUICE_SANITIZE)
    add_compile_options(-fsanitize=${SLUICE_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SLUICE_SANITIZE})
endif()

# Link-time optimisation lets the layers of a message's path melt into one function.
if(CMAKE_BUILD_TYPE STREQUAL Release)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
