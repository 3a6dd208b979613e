// Every reader of text that others wrote, behind one entry for libFuzzer.
#pragma once

#include <string_view>

namespace conform::fuzz {

// The first byte picks the reader, and the rest is its text: see kReaders. Returns whether the
// text was accepted. A refusal is an InputError inside; any exception that comes out is a bug.
bool read_input(std::string_view input);

// The first byte of each reader.
std::string_view reader_letters();

}  // namespace conform::fuzz
