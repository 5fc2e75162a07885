// Setting anything to the value that it already has changes nothing, so the code must come out the same.
#include <doctest/doctest.h>

#include <random>

#include "checker/checkpoint/fingerprint.h"
#include "checker/explore/state_space.h"
#include "model/base/read_source.h"
#include "model/check/check_model.h"
#include "verify/test.h"

namespace trawl::verify {
namespace {

std::uint64_t fingerprint_of(const model::Model& model) {
  const checker::SearchOptions options{.threads = 1, .engine = checker::EngineChoice::Interpreter};
  return checker::code_fingerprint(checker::SearchContext(model.program, options));
}

/// The library's too, which a result shows only once they are set.
std::vector<model::Bound> settings_of(const CheckRequest& request) {
  const syntax::Files files(request.source);
  return check::check_model(files, check::Overrides(files.root(), request.settings), request.settings, 1)
      .settings;
}

TEST_CASE("an example is the same with its settings set to their own values") {
  std::mt19937 random(1);
  for (const std::string& path :
       find_models({"examples/incidents", "examples/operators", "examples/races"})) {
    CheckRequest request{.source = model::read_source(path)};
    const std::vector<std::string> variants = variants_to_test(request);
    request.settings.variant = variants[random() % variants.size()];
    INFO(path, " ", *request.settings.variant);
    const std::uint64_t original = fingerprint_of(model::compile(request.source, request.settings));

    // One wrong setting could hide behind another, so they are also tried in two halves.
    std::vector<model::Settings> restated(3, request.settings);
    for (const model::Bound& setting : settings_of(request)) {
      for (const std::size_t part : {std::size_t{0}, std::size_t{1 + random() % 2}}) {
        restated[part].definitions.push_back({setting.name, setting.value});
      }
    }
    for (const model::Settings& settings : restated) {
      CHECK(fingerprint_of(model::compile(request.source, settings)) == original);
    }
  }
}

}  // namespace
}  // namespace trawl::verify
