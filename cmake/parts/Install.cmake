# The program finds the lab's libraries at ../lib/ibconform, so the layout is the same everywhere.
install(TARGETS ibconform RUNTIME DESTINATION bin)
install(TARGETS lab_shim LIBRARY DESTINATION lib/ibconform)
if(IBCONFORM_PORTABLE)
  # That toolchain writes its own folder into everything that it links.
  foreach(file bin/ibconform lib/ibconform/$<TARGET_FILE_NAME:lab_shim>)
    install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\")")
  endforeach()
endif()

function(ibconform_install_generated kind name destination)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:ibconform>\" generate ${kind}
                                        -o \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()
ibconform_install_generated(man ibconform.1 share/man/man1)
ibconform_install_generated(bash ibconform share/bash-completion/completions)
# Debian's zsh looks in another folder than everybody else's.
if(EXISTS /etc/debian_version AND NOT IBCONFORM_PORTABLE)
  ibconform_install_generated(zsh _ibconform share/zsh/vendor-completions)
else()
  ibconform_install_generated(zsh _ibconform share/zsh/site-functions)
endif()

install(DIRECTORY reports/schemas fixtures/fabrics tools/monitoring DESTINATION share/ibconform)
install(DIRECTORY docs DESTINATION share/doc/ibconform)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/ibconform OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VENDOR "The ibconform project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Conformance suite for InfiniBand subnet managers")
set(CPACK_PACKAGE_DESCRIPTION
    "Checks that a subnet administrator answers correctly, and that a fabric is
still what it was before an upgrade. It is read-only by default.")
set(CPACK_PACKAGE_FILE_NAME ibconform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Installing opensm starts a subnet manager on every port, so it is never more than a suggestion.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opensm, ibsim-utils, libumad2sim0")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE ON)
set(CPACK_RPM_COMPRESSION_TYPE xz)
# CPack 3.25 takes rpm 4.18 for one without Suggests, and would drop CPACK_RPM_PACKAGE_SUGGESTS.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\nSuggests: opensm, ibsim")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/share/man /usr/share/man/man1 /usr/share/zsh /usr/share/zsh/site-functions
    /usr/share/bash-completion /usr/share/bash-completion/completions)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
