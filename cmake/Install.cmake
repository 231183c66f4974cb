# What `cmake --install` and the Debian packages hold.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The manual and the completions come from the commands' own descriptions.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/eigenwatch.1.gz ${generated}/eigenwatch.bash ${generated}/eigenwatch.fish
  COMMAND eigenwatch generate man > ${generated}/eigenwatch.1
  COMMAND gzip -9nf ${generated}/eigenwatch.1
  COMMAND eigenwatch generate bash > ${generated}/eigenwatch.bash
  COMMAND eigenwatch generate fish > ${generated}/eigenwatch.fish
  DEPENDS eigenwatch)
add_custom_target(eigenwatch_manual ALL DEPENDS ${generated}/eigenwatch.1.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(shared ${CMAKE_INSTALL_DATADIR})
install(TARGETS eigenwatch)
install(FILES systemd/eigenwatch.service DESTINATION lib/systemd/system)
install(FILES ${generated}/eigenwatch.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/eigenwatch.bash DESTINATION ${shared}/bash-completion/completions RENAME eigenwatch)
install(FILES ${generated}/eigenwatch.fish DESTINATION ${shared}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Its code is in the binary.
install(FILES ${DYGRAPHS}/../../doc/libjs-dygraphs/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright.dygraphs
        OPTIONAL)
install(DIRECTORY config/monitoring DESTINATION ${shared}/eigenwatch)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The service's config is the example, with systemd's state directory. Only the package puts it in /etc,
# where dpkg keeps a user's changes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/eigenwatch.example.json)
file(READ config/eigenwatch.example.json settings)
string(REPLACE "\"state_dir\": \"state\"" "\"state_dir\": \"/var/lib/eigenwatch\"" settings "${settings}")
file(CONFIGURE OUTPUT ${generated}/eigenwatch.json CONTENT "${settings}" @ONLY)
install(FILES ${generated}/eigenwatch.json DESTINATION ${shared}/eigenwatch)
install(FILES ${generated}/eigenwatch.json DESTINATION /etc/eigenwatch COMPONENT settings EXCLUDE_FROM_ALL)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/eigenwatch)
set_target_properties(eigenwatch_core PROPERTIES EXPORT_NAME core)
install(TARGETS eigenwatch_core EXPORT eigenwatch COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/eigenwatch)
set(public_headers error.h version.h monitor/monitor.h simulate/plant.h train/trainer.h)
# The plain data that those take and give.
set(data_headers channels.h enum_names.h random.h reading.h resampling.h time.h alert/event.h align/sample.h diagnose/fault.h
    linalg/factor.h linalg/matrix.h linalg/pca.h model/charts.h model/model.h model/running_gate.h monitor/prepared_model.h
    train/options.h)
foreach(header IN LISTS public_headers data_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES core/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/eigenwatch/core/${folder} COMPONENT library)
endforeach()
install(EXPORT eigenwatch NAMESPACE eigenwatch:: FILE eigenwatchTargets.cmake DESTINATION ${package_dir} COMPONENT library)
write_basic_package_version_file(${generated}/eigenwatchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/eigenwatchConfig.cmake ${generated}/eigenwatchConfigVersion.cmake DESTINATION ${package_dir}
        COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The eigenwatch authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "watches a plant's sensors, and names the one that fails")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
    WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL program settings library)
set(CPACK_COMPONENT_PROGRAM_GROUP service)
set(CPACK_COMPONENT_SETTINGS_GROUP service)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_SERVICE_PACKAGE_NAME eigenwatch)
set(CPACK_DEBIAN_SERVICE_DESCRIPTION "A daemon that learns how sensors move together and scores live messages\nagainst that, with an audit log, metrics and a replay for history.")
set(CPACK_DEBIAN_SERVICE_PACKAGE_SECTION science)
set(CPACK_DEBIAN_SERVICE_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVICE_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_STRICT_PERMISSION ON)
file(GLOB CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/*)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libeigenwatch-dev)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Its training and monitoring as a C++ library, eigenwatch::core.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libboost-dev, libeigen3-dev, libfmt-dev, libhwy-dev, liblapacke-dev, libopenblas-dev, pkg-config")
include(CPack)
