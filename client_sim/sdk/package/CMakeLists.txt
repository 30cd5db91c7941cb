# libgrapnel, as games get it: the layers below in one library, shared and static, that shows only gn_ names.
set(layers grapnel_client grapnel_client_core grapnel_transport grapnel_room grapnel_protocol
           grapnel_script grapnel_mechanics grapnel_engine)
set(api_objects $<TARGET_OBJECTS:grapnel_client> $<TARGET_OBJECTS:grapnel_client_core>)
set(lower_layers grapnel_transport grapnel_room grapnel_protocol grapnel_script grapnel_mechanics grapnel_engine)
cmake_path(SET include_dir NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../include)
set(includes $<BUILD_INTERFACE:${include_dir}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

add_library(grapnel SHARED ${api_objects})
add_library(Grapnel::client ALIAS grapnel)
target_include_directories(grapnel INTERFACE ${includes})
target_link_libraries(grapnel PRIVATE ${lower_layers})
set_target_properties(${layers} PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(grapnel PROPERTIES EXPORT_NAME client LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
set(installed grapnel)

if(WIN32)
  # A module definition has no wildcards, so the names come from the header.
  file(READ ${include_dir}/grapnel.h header)
  string(REGEX MATCHALL "gn_[a-z0-9_]+\\(" names "${header}")
  list(REMOVE_DUPLICATES names)
  string(REPLACE "(" "\n" names ${names})
  file(CONFIGURE OUTPUT grapnel.def CONTENT "EXPORTS\n${names}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${include_dir}/grapnel.h)
  target_sources(grapnel PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/grapnel.def)
  set_target_properties(grapnel PROPERTIES PREFIX "")
  target_link_options(grapnel PRIVATE $<$<BOOL:${MINGW}>:-static>)
elseif(APPLE)
  target_link_options(grapnel PRIVATE "LINKER:-exported_symbol,_gn_*")
else()
  target_link_options(grapnel PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      LINKER:--no-undefined)
  foreach(layer ${layers})
    # Calls within a layer are still inlined. objcopy cannot hide the names in link-time optimiser objects.
    target_compile_options(${layer} PRIVATE -fno-semantic-interposition -fno-lto)
  endforeach()
endif()

if(NOT WIN32 AND NOT APPLE AND NOT GRAPNEL_BUNDLE)
  # An archive has no list of exports, so it holds one object, linked beforehand, whose other names are local.
  list(TRANSFORM lower_layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE lower_archives)
  add_custom_command(OUTPUT grapnel.o
                     COMMAND ${CMAKE_LINKER} -r -o merged.o ${api_objects} ${lower_archives}
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gn_* merged.o grapnel.o
                     DEPENDS ${layers} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(grapnel_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/grapnel.o)
  add_library(Grapnel::client_static ALIAS grapnel_static)
  target_include_directories(grapnel_static INTERFACE ${includes})
  target_link_libraries(grapnel_static INTERFACE $<BUILD_INTERFACE:PkgConfig::ENET> $<INSTALL_INTERFACE:enet>
                        $<BUILD_INTERFACE:PkgConfig::SODIUM> $<INSTALL_INTERFACE:sodium> m)
  set_target_properties(grapnel_static PROPERTIES EXPORT_NAME client_static OUTPUT_NAME grapnel LINKER_LANGUAGE C)
  list(APPEND installed grapnel_static)
endif()

# Both descriptions find the prefix from their own place, so an install may be moved.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(GrapnelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(grapnel.pc.in grapnel.pc @ONLY)

install(TARGETS ${installed} EXPORT Grapnel COMPONENT library)
install(FILES ${include_dir}/grapnel.h TYPE INCLUDE COMPONENT library)
install(EXPORT Grapnel NAMESPACE Grapnel:: FILE GrapnelConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Grapnel COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/GrapnelConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Grapnel COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/grapnel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)
