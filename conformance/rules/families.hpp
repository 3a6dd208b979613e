// One function for each file of rules.
#pragma once

#include "conformance/cases/rule.hpp"

namespace conform::rules {

std::vector<Rule> protocol();
std::vector<Rule> known_keys();
std::vector<Rule> known_draws();
std::vector<Rule> known_edges();
std::vector<Rule> known_volume();
std::vector<Rule> repeatability();
std::vector<Rule> split_independence();
std::vector<Rule> split_statistics();
std::vector<Rule> no_key_mutation();
std::vector<Rule> fold_in();
std::vector<Rule> batching();
std::vector<Rule> sequential();
std::vector<Rule> distribution();
std::vector<Rule> positions();
std::vector<Rule> independence();
std::vector<Rule> seeds();
std::vector<Rule> next_key();
std::vector<Rule> refusals();
std::vector<Rule> views();
std::vector<Rule> replay();
std::vector<Rule> variants();
std::vector<Rule> programs();
std::vector<Rule> windows();
std::vector<Rule> user();

inline constexpr std::array kFamilies{protocol,
                                      known_keys,
                                      known_draws,
                                      known_edges,
                                      known_volume,
                                      repeatability,
                                      split_independence,
                                      split_statistics,
                                      no_key_mutation,
                                      fold_in,
                                      seeds,
                                      batching,
                                      sequential,
                                      distribution,
                                      positions,
                                      independence,
                                      next_key,
                                      refusals,
                                      views,
                                      replay,
                                      variants,
                                      programs,
                                      windows,
                                      user};

}  // namespace conform::rules
