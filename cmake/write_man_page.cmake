# SPDX-License-Identifier: GPL-3.0-or-later
# Run as a script: writes OUTPUT, the man page of PROGRAM at VERSION, from what --help prints.
cmake_minimum_required(VERSION 3.18)

get_filename_component(name "${PROGRAM}" NAME)
string(TOUPPER "${name}" title)
set(ENV{COLUMNS} 72) # What is left of a terminal beside man's margin.
execute_process(COMMAND "${PROGRAM}" --help OUTPUT_VARIABLE help RESULT_VARIABLE status
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT status EQUAL 0 OR help STREQUAL "")
    message(FATAL_ERROR "${PROGRAM} --help gave no help (${status})")
endif()

string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" options "${help}")
string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" options "${options}")

# The summary is the first sentence after the usage lines.
string(REGEX REPLACE "^([Uu]sage:[^\n]*(\n [^\n]*)*\n+|${name}: )" "" summary "${help}")
string(REGEX REPLACE "[.:?][ \n].*" "" summary "${summary}")
string(REPLACE "\n" " " summary "${summary}")

file(WRITE "${OUTPUT}" ".TH ${title} 1 \"\" \"gr-cldsp ${VERSION}\"
.SH NAME
${name} \\- ${summary}
.SH DESCRIPTION
.nf
${options}
.fi
.SH SEE ALSO
.BR gnuradio\\-companion (1),
and the manual in gr-cldsp's docs folder.
")
