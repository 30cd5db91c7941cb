add_subdirectory(levels)
