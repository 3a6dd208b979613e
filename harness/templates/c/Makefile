CFLAGS ?= -O2 -Wall -Wextra

# The contract says where each rounding happens, so the compiler may not fuse on its own.
backend.so: backend.c $(wildcard *.h) conform/plugin.h
	$(CC) $(CFLAGS) -ffp-contract=off -fPIC -fvisibility=hidden -shared -o $@ backend.c $(LDFLAGS) -lm
