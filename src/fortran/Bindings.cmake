# Translates C declarations to Fortran, so that the headers are the only list of them.

function(ashlar_read_c output)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(all "")
    foreach(file IN LISTS ARGN)
        file(READ ${file} text)
        string(REGEX REPLACE "/\\*[^*]*\\*+([^*/][^*]*\\*+)*/" "" text "${text}") # comments
        string(REGEX REPLACE "[ \n]+" " " text "${text}")
        string(APPEND all "${text}")
    endforeach()
    set(${output} "${all}" PARENT_SCOPE)
endfunction()

# A parameter for each enumerator, row of the status list and macro that the header gives a number.
function(ashlar_fortran_constants output header)
    ashlar_read_c(text ${header})
    set(constant "(ASHLAR_[A-Z0-9_]+)[ =,(]+(-?[0-9]+)")
    string(REGEX MATCHALL ${constant} lines "${text}")
    list(TRANSFORM lines REPLACE ${constant} "    integer, parameter :: \\1 = \\2")
    list(JOIN lines "\n" lines)
    set(${output} "${lines}" PARENT_SCOPE)
endfunction()

# Pairs of a C type's pattern and its dummy argument, of which the first to match counts. Arrays go
# as addresses. Letters go as bytes, because compilers disagree on how to pass a character by value.
function(ashlar_fortran_dummy output c_type name)
    if(name MATCHES "^(i?piv|jpvt|pivots)$") # arrays, which their type does not tell from one integer
        set(c_type "void *")
    endif()
    set(table
        ".*\\*\\*"                  "type(c_ptr), intent(inout) :: ${name}"
        "const char \\*"            "character(kind=c_char), intent(in) :: ${name}(*)"
        "const ashlar_cyclic \\*"   "type(c_cyclic), intent(in) :: ${name}"
        "int64_t \\*"               "integer(c_int64_t), intent(inout) :: ${name}"
        ".*\\*"                     "type(c_ptr), value :: ${name}"
        "char"                      "integer(c_signed_char), value :: ${name}"
        "int64_t"                   "integer(c_int64_t), value :: ${name}"
        "float"                     "real(c_float), value :: ${name}"
        "double"                    "real(c_double), value :: ${name}"
        "ashlar_progress_callback"  "type(c_funptr), value :: ${name}"
        "int|MPI_Fint|ashlar_(status|option|kernels|statistic|time|tree)"
                                    "integer(c_int), value :: ${name}")
    while(table)
        list(POP_FRONT table pattern dummy)
        if(c_type MATCHES "^ ?(${pattern}) ?$")
            set(${output} "${dummy}" PARENT_SCOPE)
            return()
        endif()
    endwhile()
    message(FATAL_ERROR "Ashlar: the Fortran module has no type for `${c_type}${name}`")
endfunction()

# The interface body of ashlar_NAME, as c_NAME.
function(ashlar_fortran_interface output result name parameters)
    if(result MATCHES "^void")
        set(heading "subroutine")
    elseif(result MATCHES "^const char")
        set(heading "type(c_ptr) function")
    elseif(result MATCHES "^int64_t")
        set(heading "integer(c_int64_t) function")
    else()
        set(heading "integer(c_int) function")
    endif()
    set(names "")
    set(dummies "")
    string(REGEX MATCHALL "[^,]+[ *][a-z_]+" parameters "${parameters}")
    foreach(parameter IN LISTS parameters)
        string(REGEX MATCH "^(.*[ *])(.*)$" parameter "${parameter}")
        list(APPEND names ${CMAKE_MATCH_2})
        ashlar_fortran_dummy(dummy "${CMAKE_MATCH_1}" ${CMAKE_MATCH_2})
        string(APPEND dummies "            ${dummy}\n")
    endforeach()
    list(JOIN names ", " names)
    string(REGEX MATCH "[a-z]+$" kind "${heading}")
    string(CONCAT body "        ${heading} c_${name}( &\n                ${names}) &\n"
                       "                bind(c, name='ashlar_${name}')\n"
                       "            import\n${dummies}        end ${kind}\n")
    set(${output} "${body}" PARENT_SCOPE)
endfunction()

# The interface bodies of those functions in the given C files that `callers` calls.
function(ashlar_fortran_bindings output callers)
    ashlar_read_c(text ${ARGN})
    set(prototype "(void |const char \\*|int64_t |ashlar_status )ashlar_([a-z0-9_]+)\\(([^)]*)\\)")
    string(REGEX MATCHALL ${prototype} prototypes "${text}")
    list(REMOVE_DUPLICATES prototypes)
    set(bodies "")
    foreach(declaration IN LISTS prototypes)
        string(REGEX MATCH ${prototype} declaration "${declaration}")
        string(FIND "${callers}" "c_${CMAKE_MATCH_2}(" call)
        if(call GREATER -1)
            ashlar_fortran_interface(body "${CMAKE_MATCH_1}" ${CMAKE_MATCH_2} "${CMAKE_MATCH_3}")
            list(APPEND bodies "${body}")
        endif()
    endforeach()
    list(JOIN bodies "\n" bodies)
    set(${output} "    interface\n${bodies}    end interface" PARENT_SCOPE)
endfunction()
