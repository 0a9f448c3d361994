# Fails unless SHADER.inc is what COMPILER makes of SHADER.comp.
execute_process(COMMAND "${COMPILER}" --quiet -V -g0 -x -o fresh.inc "${SHADER}.comp"
                COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS fresh.inc fresh REGEX "0x")
file(STRINGS "${SHADER}.inc" kept REGEX "0x")
string(REPLACE "\t" "" fresh "${fresh}")
if(NOT fresh STREQUAL kept)
  list(JOIN fresh "\n" fresh)
  file(WRITE fresh.inc "${fresh}\n")
  message(FATAL_ERROR "copy ${CMAKE_CURRENT_BINARY_DIR}/fresh.inc to ${SHADER}.inc")
endif()
