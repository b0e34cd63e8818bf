# libashlar.a is one prelinked object whose internal symbols are local: they have plain names, which
# would otherwise clash with the program's.
add_library(ashlar_static STATIC)
add_library(ashlar::static ALIAS ashlar_static)
set_target_properties(ashlar_static PROPERTIES OUTPUT_NAME ashlar EXPORT_NAME static
                                               LINKER_LANGUAGE C)
target_include_directories(ashlar_static PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The objects are sources here and not a link item, which a static library would hand on.
target_sources(ashlar_static PRIVATE
    $<TARGET_GENEX_EVAL:ashlar_objects,$<TARGET_PROPERTY:ashlar_objects,INTERFACE_SOURCES>>)
set(system_libraries pthread ${CMAKE_DL_LIBS} m)
target_link_libraries(ashlar_static INTERFACE ${system_libraries})

set(archive $<TARGET_FILE:ashlar_static>)
add_custom_command(TARGET ashlar_static POST_BUILD VERBATIM
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${archive} -o ashlar.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ashlar.o
    COMMAND ${CMAKE_COMMAND} -E rm ${archive}
    COMMAND ${CMAKE_AR} qcs ${archive} ashlar.o)
