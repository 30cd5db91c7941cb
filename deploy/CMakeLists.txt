# The Debian package: the programs and their pages, and what makes a service of them. `cmake --install` leaves
# the service out, since its files name absolute paths.
set(service COMPONENT service EXCLUDE_FROM_ALL)
install(FILES debian/server.json DESTINATION /etc/grapnel ${service})
install(FILES debian/grapnel.service DESTINATION lib/systemd/system ${service})
install(PROGRAMS debian/raise-socket-limits.sh DESTINATION lib/grapnel ${service})
install(FILES monitoring/alerts.yml monitoring/dashboard.json DESTINATION share/grapnel/monitoring ${service})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/grapnel ${service})
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/grapnel
        ${service})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME grapnel)
set(CPACK_PACKAGE_CONTACT "Grapnel" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "authoritative multiplayer server for 3D movement games")
set(CPACK_PACKAGE_DESCRIPTION "The server as a systemd service, with its web pages, its operator's\ntool, load-test bots and the offline simulator.")
set(CPACK_COMPONENTS_ALL Unspecified service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
# Told of Makefiles, CPack would first build every test.
set(CPACK_CMAKE_GENERATOR Ninja)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libwebsockets opens its libuv plugin at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, init-system-helpers (>= 1.52), libwebsockets-evlib-uv")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
