#include "checker/native/assembly.h"

#include "checker/native/native_code.h"

namespace trawl::checker {

Value Assembly::new_name() {
  return "%v" + std::to_string(name_count_++);
}

void Assembly::start_block(std::string_view label) {
  line("{}:", label.substr(1));
}

void Assembly::leave_if(const Value& condition, std::string_view label) {
  const Value onward = new_name();
  line("br i1 {}, label {}, label {}", condition, label, onward);
  start_block(onward);
}

Value Assembly::word_at(std::string_view words, const Value& index) {
  return index == "0" ? Value(words) : value("getelementptr inbounds i64, i64* {}, i64 {}", words, index);
}

Value Assembly::field(std::size_t offset, std::string_view type) {
  return value("bitcast i64* {} to {}*", word_at("%workspace", std::to_string(offset / sizeof(ir::Word))),
               type);
}

Value Assembly::load_field(std::size_t offset, std::string_view type) {
  return value("load {0}, {0}* {1}, align 8", type, field(offset, type));
}

void Assembly::set_flag(std::size_t offset, std::size_t index) {
  line("store i8 1, i8* {}",
       value("getelementptr inbounds i8, i8* {}, i64 {}", load_field(offset, "i8*"), index));
}

Value Assembly::must_stop() {
  const Value flag = load_field(offsetof(Workspace, stop), "i8*");
  return value("icmp ne i8 {}, 0", value("load atomic i8, i8* {} monotonic, align 1", flag));
}

void Assembly::write(fmt::string_view format, fmt::format_args arguments) {
  text_ += fmt::vformat(format, arguments);
  text_ += '\n';
}

}  // namespace trawl::checker
