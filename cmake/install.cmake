include(CMakePackageConfigHelpers)

# The library looks for its modules beside itself, and on Windows it lives with the programs.
if(WIN32)
  set(module_dir "${CMAKE_INSTALL_BINDIR}/gputimer")
else()
  set(module_dir "${CMAKE_INSTALL_LIBDIR}/gputimer")
endif()
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gputimer")

# A wheel would turn the link libgputimer.so into a second copy, so it gets a linker script.
if(SKBUILD AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(library_options LIBRARY NAMELINK_SKIP)
  file(GENERATE OUTPUT wheel/libgputimer.so CONTENT "INPUT($<TARGET_SONAME_FILE_NAME:gputimer>)\n")
  install(FILES "${PROJECT_BINARY_DIR}/wheel/libgputimer.so" TYPE LIB)
endif()

install(TARGETS gputimer EXPORT gputimer ${library_options}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY capi/include/ TYPE INCLUDE)
get_property(backends GLOBAL PROPERTY GPUTIMER_BACKENDS)
foreach(name IN LISTS backends)
  install(TARGETS gputimer_${name} LIBRARY DESTINATION "${module_dir}")
endforeach()

install(EXPORT gputimer NAMESPACE gputimer:: FILE gputimerConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/gputimerConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/gputimerConfigVersion.cmake" DESTINATION "${package_dir}")

# Paths relative to the file itself, so that the prefix can be moved.
file(RELATIVE_PATH pkgconfig_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/gputimer.pc.in gputimer.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/gputimer.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
