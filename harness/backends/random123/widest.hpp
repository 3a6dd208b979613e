#pragma once

// Marks a plain loop, which must not throw. The compiler vectorises it in each of these widths, and
// the loader picks the widest that the machine has. Nothing is fused, so all give the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define CONFORM_WIDEST [[gnu::target_clones("avx512f", "avx2", "default"), gnu::flatten]]
#else
#define CONFORM_WIDEST
#endif
