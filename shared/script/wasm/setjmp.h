// WASI has no setjmp. Lua includes this, and then unwinds as interpreter.c tells it to.
