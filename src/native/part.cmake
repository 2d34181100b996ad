# Compiles and loads translated models. The headers that those include are built in with the bindings.
if(FORMIC_LUA)
  target_sources(formic_host PRIVATE src/native/cache.c src/native/compiler.c src/native/failure.c
                                     src/native/messages.c)
endif()
