# cmake -DPROGRAM=shadeline -DVERSION=1.2.3 -DINPUT=shadeline.1.in -DOUTPUT=shadeline.1 -P ManPage.cmake
#
# Completes the man page with what the program says of its commands.
execute_process(COMMAND ${PROGRAM} manual OUTPUT_VARIABLE COMMANDS
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(TIMESTAMP DATE "%Y-%m-%d" UTC) # follows SOURCE_DATE_EPOCH
file(READ ${INPUT} page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
