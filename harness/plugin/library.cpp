#include "harness/plugin/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "harness/protocol/messages.hpp"
#include "harness/protocol/serve.hpp"

namespace conform {
namespace {

static_assert(static_cast<int>(Op::bernoulli) == CONFORM_OP_BERNOULLI &&
                  static_cast<int>(DType::i64) == CONFORM_I64,
              "Op and DType are numbered as in the ABI");
static_assert(kMaxRank < CONFORM_MAX_RANK, "split adds a dimension to its key's");

// The library is never closed: its threads and exit handlers may outlive `close`.
conform_plugin load_table(const std::filesystem::path& file) {
  const std::string path = std::filesystem::absolute(file).string();
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string cause = dlerror();
    if (!cause.starts_with(path) &&
        cause.find("cannot open shared object file") != std::string::npos) {
      throw BackendUnavailable(fmt::format("{} needs a library that is not here: {}", path, cause));
    }
    throw BadPlugin(fmt::format("{} is not a plug-in that can be loaded: {}", path, cause));
  }
  const auto get =
      reinterpret_cast<decltype(&conform_get_plugin)>(dlsym(library, "conform_get_plugin"));
  if (get == nullptr) {
    throw BadPlugin(path +
                    " does not export the symbol conform_get_plugin; define it as "
                    "<conform/plugin.h> declares it");
  }
  const conform_plugin* theirs = get();
  if (theirs == nullptr) throw BadPlugin(path + ": conform_get_plugin returned NULL");
  if (theirs->abi_major != CONFORM_ABI_MAJOR) {
    throw BadPlugin(
        fmt::format("{} was built for ABI version {}.{}, and this conform has major version {}; "
                    "rebuild it with this release's header",
                    path, theirs->abi_major, theirs->abi_minor, CONFORM_ABI_MAJOR));
  }
  conform_plugin table{};
  std::memcpy(&table, theirs, std::min(theirs->size, sizeof table));
  if (table.open == nullptr || table.run == nullptr)
    throw BadPlugin(path + ": its table needs `size`, `open` and `run`");
  const auto all_or_none = [&](const char* entries, auto... entry) {
    if ((... || (entry != nullptr)) && (... || (entry == nullptr)))
      throw BadPlugin(fmt::format("{}: its table needs all of {}, or none", path, entries));
  };
  all_or_none("allocate, free, upload and download", table.allocate, table.free, table.upload,
              table.download);
  all_or_none("capture, launch and release", table.capture, table.launch, table.release);
  return table;
}

std::string text_of(const conform_message& message) {
  const std::string text(message.text, strnlen(message.text, sizeof message.text));
  return text.empty() ? "(no message)" : text;
}

std::set<Feature> features_in(std::span<const conform_support> supports) {
  std::set<Feature> features;
  for (const conform_support& support : supports) {
    if (support.op < 0 || support.op > CONFORM_OP_BERNOULLI) continue;
    const auto op = static_cast<Op>(support.op);
    if (!is_sampler(op)) features.insert({op});
    for (int dtype = 0; is_sampler(op) && dtype <= CONFORM_I64; ++dtype) {
      if ((support.dtypes & CONFORM_DTYPE_BIT(dtype)) != 0)
        features.insert({op, static_cast<DType>(dtype)});
    }
  }
  return features;
}

Description translate(const conform_description& theirs, bool has_graphs) {
  const auto text = [](const char* maybe) { return std::string(maybe != nullptr ? maybe : ""); };
  Description ours{
      .name = text(theirs.name),
      .version = text(theirs.version),
      .device = text(theirs.device),
      .note = text(theirs.note),
      .features = features_in({theirs.ops, theirs.ops != nullptr ? theirs.op_count : 0}),
      .normal = theirs.normal == CONFORM_NORMAL_FAST ? NormalClass::fast : NormalClass::strict,
      .seed_bits = theirs.seed_bits == 0 ? 64 : theirs.seed_bits,
      .key_dtype = static_cast<DType>(std::clamp<int>(theirs.key_dtype, CONFORM_F16, CONFORM_I64)),
      .key_width = static_cast<u64>(std::max(theirs.key_width, 0)),
      .batching =
          theirs.batching == CONFORM_BATCHING_EQUAL_RANK ? Batching::equal_rank : Batching::vmap};
  for (size_t i = 0; theirs.variants != nullptr && i < theirs.variant_count; ++i)
    ours.variants.push_back(text(theirs.variants[i]));

  const bool views = (theirs.traits & CONFORM_TRAIT_VIEWS) != 0;
  // A key that is picked from a batch is a view into it.
  for (const auto& [has, trait] :
       {std::pair(views, Trait::views),
        {(theirs.traits & CONFORM_TRAIT_WINDOWS) != 0, Trait::windows},
        {(theirs.traits & CONFORM_TRAIT_ALGORITHMS) != 0, Trait::algorithms},
        {!ours.variants.empty(), Trait::variants},
        {has_graphs, Trait::replay},
        {has_graphs && views, Trait::programs}}) {
    if (has) ours.traits.insert(trait);
  }
  return ours;
}

}  // namespace

PluginLibrary::PluginLibrary(const std::filesystem::path& file, const PluginOptions& options)
    : table_(load_table(file)) {
  const conform_options theirs{sizeof theirs, options.profile.c_str(), options.device.c_str(),
                               options.impl.c_str()};
  conform_description description{.size = sizeof description};
  conform_message message{};
  const conform_status status = table_.open(&theirs, &description, &state_, &message);
  if (status == CONFORM_UNSUPPORTED) throw UnsupportedProfile(text_of(message));
  if (status == CONFORM_UNAVAILABLE) throw BackendUnavailable(text_of(message));
  if (status == CONFORM_INVALID) throw BadPlugin(text_of(message));
  require_ok(status, message);
  description_ = translate(description, table_.capture != nullptr);
}

PluginLibrary::~PluginLibrary() {
  if (table_.close != nullptr) table_.close(state_);
}

void PluginLibrary::require_ok(conform_status status, const conform_message& message) {
  if (status != CONFORM_OK) throw PluginRefusal(status, text_of(message));
}

void PluginLibrary::let_go(conform_status (*conform_plugin::*entry)(void*, void*, conform_message*),
                           void* thing) const noexcept {
  conform_message message{};
  if ((table_.*entry)(state_, thing, &message) != CONFORM_OK) {
    std::fprintf(stderr, "the plug-in could not free a buffer or graph: %.*s\n",
                 CONFORM_MESSAGE_SIZE, message.text);
  }
}

}  // namespace conform
