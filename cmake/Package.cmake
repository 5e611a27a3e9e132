# The target `package`: a tarball and, on Debian and its kin, a .deb.

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")

# Debian's package named sluice is another program.
set(CPACK_PACKAGE_NAME sluice-mpi)
set(CPACK_PACKAGE_FILE_NAME sluice-mpi-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Sluice authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Programs built for MPICH or for the MPI 5.0 standard ABI run on it unchanged.
It lies in /opt/sluice, beside any other MPI, and its commands are also on the
default PATH as mpicc.sluice, mpiexec.sluice and so on.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackagePrefix.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gfortran, openssh-client")
# These are opened on first use.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfabric1, libpmix2")
# Both have a /usr/bin/sluice.
set(CPACK_DEBIAN_PACKAGE_CONFLICTS sluice)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
