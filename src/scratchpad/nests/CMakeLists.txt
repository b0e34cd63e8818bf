# The built-in chip is keystone2.json itself, as an array of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS keystone2.json)
file(READ keystone2.json bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT built_in_description.c
     CONTENT "const char built_in_description[] = {${bytes} 0};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/bare_metal_stream.c$")
ashlar_part(nests SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/built_in_description.c)
