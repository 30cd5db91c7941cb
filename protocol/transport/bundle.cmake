# ENet and libsodium from source, for a library that a game can ship alone.
if(NOT debian_pool)
  message(FATAL_ERROR "GRAPNEL_BUNDLE takes its sources from a Debian mirror, and apt-get names none")
endif()
# SOURCE_SUBDIR keeps ENet's own CMake out, which would install it.
FetchContent_Declare(enet URL ${debian_pool}/e/enet/enet_1.3.18+ds.orig.tar.xz SOURCE_SUBDIR include
                     URL_HASH SHA256=f1ba5f8aaf253cb19b9545031450bf74122f151435998259ca978808e9e4fec3)
FetchContent_Declare(sodium URL ${debian_pool}/libs/libsodium/libsodium_1.0.18.orig.tar.gz
                     URL_HASH SHA256=d59323c6b712a1519a5daf710b68f5e7fde57040845ffec53850911f10a5d4f4)
FetchContent_MakeAvailable(enet sodium)
configure_file(${enet_SOURCE_DIR}/LICENSE ${PROJECT_BINARY_DIR}/enet-license.txt COPYONLY)
configure_file(${sodium_SOURCE_DIR}/LICENSE ${PROJECT_BINARY_DIR}/libsodium-license.txt COPYONLY)

file(GLOB sources ${enet_SOURCE_DIR}/*.c)
add_library(bundled_enet STATIC ${sources})
target_include_directories(bundled_enet SYSTEM PUBLIC ${enet_SOURCE_DIR}/include)
target_compile_options(bundled_enet PRIVATE -w)
set_target_properties(bundled_enet PROPERTIES POSITION_INDEPENDENT_CODE ON C_EXTENSIONS ON)
if(WIN32)
  target_link_libraries(bundled_enet PUBLIC ws2_32 winmm)
else()
  target_compile_definitions(bundled_enet PRIVATE HAS_FCNTL HAS_POLL HAS_GETADDRINFO HAS_GETNAMEINFO HAS_INET_PTON
                             HAS_INET_NTOP HAS_MSGHDR_FLAGS HAS_SOCKLEN_T)
endif()

include(ExternalProject)
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/sodium)
ExternalProject_Add(bundled_sodium SOURCE_DIR ${sodium_SOURCE_DIR} BUILD_IN_SOURCE ON
                    CONFIGURE_COMMAND autoreconf --install
                    COMMAND ./configure --host=${machine} --prefix=${prefix} --disable-shared --with-pic
                            --disable-ssp --disable-dependency-tracking
                    BUILD_COMMAND "" INSTALL_COMMAND make -j${cores} -C src install
                    BUILD_BYPRODUCTS ${prefix}/lib/libsodium.a
                    LOG_CONFIGURE ON LOG_INSTALL ON LOG_OUTPUT_ON_FAILURE ON)

add_dependencies(grapnel_transport bundled_sodium)
target_compile_definitions(grapnel_transport PUBLIC SODIUM_STATIC)
target_include_directories(grapnel_transport SYSTEM PUBLIC ${prefix}/include)
target_link_libraries(grapnel_transport PUBLIC bundled_enet ${prefix}/lib/libsodium.a)
