pkg_check_modules(QUIC REQUIRED IMPORTED_TARGET libngtcp2 libngtcp2_crypto_gnutls libnghttp3 gnutls)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(grapnel_quic STATIC ${sources})
target_link_libraries(grapnel_quic PUBLIC grapnel_http grapnel_datagrams PRIVATE PkgConfig::QUIC)
