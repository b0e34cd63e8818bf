add_subdirectory(ashlar)
