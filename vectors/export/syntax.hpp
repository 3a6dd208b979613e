// How each language spells data. A new language is an entry here and a file in skeletons/.
#pragma once

#include <array>
#include <string_view>

namespace conform {

enum class Casing { snake, camel, pascal };

// Braces are those of fmt::format.
struct Syntax {
  std::string_view language;
  std::string_view extension;
  Casing file_names;
  Casing members;

  std::string_view record;  // {type}, {members}
  std::string_view member;  // its name, its value
  std::string_view shape;   // {items}, {count}
  std::string_view words;   // {items}, {count}
  // {decimal}, or the same number as {high} * 2^64 + {low}.
  std::string_view integer;
  std::string_view truth = "true";
  std::string_view count = "{}";
  std::string_view word = "0x{:x}";
  std::string_view between_words = ", ";
  // Around a run of records, and around a line of words.
  std::string_view group = "{}";
  std::string_view line = "{}";
  size_t words_per_line = 8;
};

inline constexpr std::array kSyntaxes{
    Syntax{"c", "h", Casing::snake, Casing::snake, "  {{\n{members}  }},\n", "    .{} = {},\n",
           "{{{count}, (const uint64_t[]){{{items}}}}}",
           "{{{count}, (const uint64_t[]){{{items}}}}}", "{{{low}u, {high}}}"},
    Syntax{"rust", "rs", Casing::snake, Casing::snake,
           "  {type} {{\n{members}    ..{type}::EMPTY\n  }},\n", "    {}: {},\n", "&[{items}]",
           "&[{items}]", "{decimal}"},
    Syntax{"python", "py", Casing::snake, Casing::snake, "  {type}(\n{members}  ),\n",
           "    {}={},\n", "({items},)", "({items},)", "{decimal}", "True"},
    Syntax{"javascript", "mjs", Casing::snake, Casing::camel,
           "  {{\n    ...empty{type},\n{members}  }},\n", "    {}: {},\n", "[{items}]", "[{items}]",
           "{decimal}n", "true", "{}", "0x{:x}n"},
    Syntax{"go", "go", Casing::snake, Casing::pascal, "  {{\n{members}  }},\n", "    {}: {},\n",
           "[]int64{{{items}}}", "[]uint64{{{items}}}", "Int128{{Low: {low}, High: {high}}}"},
    // A Java method and a string hold 64 KB each, and a class 65,535 constants. So words go in
    // strings, and each run of records gets a class of its own.
    Syntax{"java", "java", Casing::pascal, Casing::camel,
           "  {{\n    {type} it = add(new {type}());\n{members}  }}\n", "    it.{} = {};\n",
           "new long[] {{{items}}}", "words({items})", "new BigInteger(\"{decimal}\")", "true",
           "{}L", "{:x}", " ", "  new Runnable() {{ public void run() {{\n{}  }} }}.run();\n",
           "\"{}\"", 1024},
    // Julia would compile one long literal, where it only interprets separate statements.
    Syntax{"julia", "jl", Casing::pascal, Casing::snake, "add({type}(), Any[\n{members}])\n",
           "    :{} => {},\n", "[{items}]", "words({items})", "{decimal}", "true", "{}", "{:x}",
           " ", "{}", "\"{}\"", 1024},
};

}  // namespace conform
