#include "vectors/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace conform {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path.string(), cause));
}

bool is_special(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.string().starts_with("/dev/std") ||
         path.string().starts_with("/dev/fd/");
}

// Follows a link, so that the rename replaces the file and not the link.
fs::path prepare_target(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || !path.has_filename())
    cannot("write", path, "not a file name");
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) cannot("write", path, error.message());
  return target;
}

fs::path draft_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".conform-{}.tmp", getpid());
}

bool put(const fs::path& path, std::string_view content, std::ios::openmode mode) {
  std::ofstream out(path, std::ios::binary | mode);
  out.write(content.data(), static_cast<std::streamsize>(content.size()));
  out.close();
  return !out.fail();
}

}  // namespace

bool is_json_file(const fs::path& path) {
  return strcasecmp(path.extension().c_str(), ".json") == 0;
}

std::string read_file(const fs::path& path, size_t max_bytes) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) cannot("read", path, "it is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in) cannot("read", path, std::strerror(errno));
  std::string content;
  std::string piece(size_t{1} << 16, '\0');
  while (in.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() > 0) {
    content.append(piece, 0, static_cast<size_t>(in.gcount()));
    if (content.size() > max_bytes) {
      cannot("read", path, fmt::format("it is larger than the limit of {} MiB", max_bytes >> 20));
    }
  }
  if (in.bad()) cannot("read", path, std::strerror(errno));
  return content;
}

std::string read_text(const fs::path& path, size_t max_bytes) {
  std::string text = read_file(path, max_bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    cannot("read", path, "it is UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

void write_file(const fs::path& path, std::string_view content) {
  if (is_special(path)) {
    if (!put(path, content, std::ios::app)) cannot("write", path, std::strerror(errno));
    return;
  }
  const fs::path target = prepare_target(path);
  const fs::path draft = draft_of(target);
  if (!put(draft, content, std::ios::trunc) || std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    unlink(draft.c_str());
    cannot("write", path, cause);
  }
}

void require_writable(const fs::path& path) {
  if (is_special(path)) return;
  const fs::path draft = draft_of(prepare_target(path));
  if (!put(draft, "", std::ios::trunc)) cannot("write", path, std::strerror(errno));
  unlink(draft.c_str());
}

}  // namespace conform
