/* An executable that speaks the protocol. */
#include <unistd.h>

int main(void) { return execl(CONFORM, CONFORM, "serve", "--backend=oracle", (char*)0); }
