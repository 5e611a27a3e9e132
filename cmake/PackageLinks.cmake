# CPack runs this before it packs the .deb. It links the commands and their manual pages into /usr,
# with a suffix as Debian gives its own MPIs: mpicc.sluice.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(prefix ${CPACK_PACKAGING_INSTALL_PREFIX})

function(link_into_usr path name)
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY ${root}/usr/${folder})
    file(CREATE_LINK ${prefix}/${path} ${root}/usr/${folder}/${name} SYMBOLIC)
endfunction()

file(GLOB commands RELATIVE ${root}${prefix}/bin ${root}${prefix}/bin/*)
foreach(command ${commands})
    string(REGEX REPLACE "^mpi.*" "\\0.sluice" name ${command})
    link_into_usr(bin/${command} ${name})
    link_into_usr(share/man/man1/${command}.1 ${name}.1)
endforeach()
link_into_usr(share/doc/sluice ${CPACK_PACKAGE_NAME})
