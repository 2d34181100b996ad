# Writes OUTPUT, a C file that holds FILES (paths under ROOT) as the fmi_embedded table SYMBOL.
# The assembler reads them: to spell out their bytes in C takes many seconds.
string(REGEX REPLACE "([\\\"])" "\\\\\\\\\\\\\\1" quoted_root "${ROOT}")
set(arrays "")
set(rows "")
set(number 0)
foreach(name IN LISTS FILES)
  file(SIZE "${ROOT}/${name}" size)
  set(label ${SYMBOL}_${number})
  string(APPEND arrays "extern const char ${label}[] __attribute__((visibility(\"hidden\")));\n"
         "__asm__(\".pushsection .rodata\\n${label}: .incbin \\\"${quoted_root}/${name}\\\"\\n.byte 0\\n.popsection\");\n")
  string(APPEND rows "    {\"${name}\", ${label}, ${size}},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}const fmi_embedded ${SYMBOL}[] = {\n${rows}    {0},\n};\n")
