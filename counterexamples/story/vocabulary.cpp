#include "counterexamples/story/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace trawl::counterexamples {
namespace {

using model::TypeForm;
using model::TypeKind;

std::string last_segment(const std::string& name) {
  return name.substr(name.rfind('.') + 1);
}

/// "host-pod" for HostPods.
std::string noun_for(const std::string& plural) {
  std::string noun;
  for (std::size_t at = 0; at < plural.size(); ++at) {
    const auto letter = static_cast<unsigned char>(plural[at]);
    const bool starts_word =
        at > 0 && std::isupper(letter) != 0 && std::islower(static_cast<unsigned char>(plural[at - 1])) != 0;
    noun += starts_word ? "-" : "";
    noun += letter == '.' ? '-' : static_cast<char>(std::tolower(letter));
  }
  // So short a word is more often an acronym, such as Dns, than a plural.
  constexpr std::size_t longest_acronym = 3;
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return noun.ends_with(ending); });
  };
  if (noun.size() <= longest_acronym || !noun.ends_with('s') || ends_in({"ss", "us", "is"})) {
    return noun;
  }
  if (noun.ends_with("ies")) {
    return noun.substr(0, noun.size() - 3) + "y";
  }
  return noun.substr(0, noun.size() - (ends_in({"sses", "xes", "tches", "shes"}) ? 2 : 1));
}

bool is_plain(const ir::Type& type, TypeKind kind) {
  return type.kind == kind && type.form == TypeForm::Plain;
}

/// What an optional struct holds, and any other value as it is.
ValueView unwrapped(ValueView value) {
  const bool is_wrapped = value.type->kind == TypeKind::Optional && !value.type->is_scalar;
  return is_wrapped ? value.part(value.type->element, 1) : value;
}

/// The name of the UID in an object or a reference, or nothing.
std::string uid_in(const DeclaredKind& kind, ValueView value, IdentityNames& names) {
  const ValueView record = unwrapped(value);
  const auto field = std::ranges::find(record.type->fields, kind.uid, &model::Field::type);
  return field == record.type->fields.end() || value.is_none()
             ? ""
             : names.name(*kind.uid, record.part(kind.uid, field->offset).number());
}

/// "#2" for the second object of a name, and nothing if that name has only one.
std::string life_suffix(const DeclaredKind& kind, std::int64_t key, const std::string& uid) {
  const auto lives = kind.lives.find(key);
  if (lives == kind.lives.end() || lives->second.size() < 2) {
    return "";
  }
  const auto life = std::ranges::find(lives->second, uid);
  return life == lives->second.end() ? "" : fmt::format("#{}", life - lives->second.begin() + 1);
}

}  // namespace

bool goes_without_saying(const Picture& picture, const PicturePart& part) {
  return part.is_default && !picture.object.kind.empty() &&
         (part.path == "deleting" || part.path == "in_grace" || part.path == "propagation");
}

std::vector<Discrepancy> discrepancies(const Picture& seen, const Picture& truth) {
  using Form = Discrepancy::Form;
  if (seen.is_absent && truth.is_absent) {
    return {};
  }
  if (seen.is_absent || truth.is_absent) {
    return {seen.is_absent ? Discrepancy{"", "absent", "present", Form::Missing}
                           : Discrepancy{"", "present", "absent", Form::Gone}};
  }
  if (!seen.object.kind.empty() && seen.object.text != truth.object.text) {
    return {{"", seen.object.text, truth.object.text, Form::Replaced}};
  }
  std::vector<Discrepancy> found;
  for (std::size_t part = 0; part < seen.parts.size(); ++part) {
    if (seen.parts[part].text != truth.parts[part].text) {
      found.push_back({seen.parts[part].path, seen.parts[part].text, truth.parts[part].text});
    }
  }
  return found;
}

Vocabulary::Vocabulary(const Recording& recording) : recording_(recording) {
  for (const ir::DeclaredNote& note : recording.program.declared_notes) {
    if (note.is_from_library) {
      declare(note);
    }
  }
  std::map<std::string, int> uses;
  for (const DeclaredKind& kind : kinds_) {
    ++uses[kind.noun];
  }
  for (DeclaredKind& kind : kinds_) {
    if (const std::size_t dot = kind.component.rfind('.'); uses[kind.noun] > 1 && dot != std::string::npos) {
      kind.noun = noun_for(kind.component.substr(0, dot) + ".") + kind.noun;
    }
    survey(kind);
  }
}

void Vocabulary::declare(const ir::DeclaredNote& note) {
  const auto field = [&](const char* label) {
    return note.fields.contains(label) ? note.fields.at(label) : ir::NoteField();
  };
  if (note.tag == "resource" || note.tag == "external") {
    const std::vector<ir::Variable>& variables = recording_.program.variables;
    const auto store = std::ranges::find(variables, field("store").name, [](const ir::Variable& variable) {
      return variable.component + "." + variable.name;
    });
    const ir::Type* uid = field("uid").type;
    kinds_.push_back({.component = note.component,
                      .noun = noun_for(last_segment(note.component)),
                      .is_external = note.tag == "external",
                      .store = &*store,
                      .object = field("object").type,
                      .reference = field("reference").type,
                      .uid = uid != nullptr && uid->has_rank ? uid : nullptr,
                      .bookkeeping = field("bookkeeping").type});
    return;
  }
  const auto kind = std::ranges::find(kinds_, field("kind").name, &DeclaredKind::component);
  if (note.tag == "noun" && kind != kinds_.end()) {
    kind->noun = note.words;
  } else if (note.tag == "process") {
    replica_types_.insert(field("replicas").type);
  } else if (note.tag == "name_field") {
    name_fields_[{field("record").type, note.words}] = field("kind").name;
  }
}

void Vocabulary::survey(DeclaredKind& kind) const {
  for (std::size_t step = 0; step < recording_.snapshots.size(); ++step) {
    const NamedState& snapshot = recording_.snapshots[step];
    if (step > 0 && whole_of(*kind.store).has_same_bits(snapshot.state, snapshot.origin) &&
        kind.uid == nullptr) {
      continue;
    }
    IdentityNames names = snapshot.names;
    for (const StateCell& cell : cells_in(whole_of(*kind.store), snapshot.state)) {
      std::vector<std::string>& lives = kind.lives[cell.keys.front().second];
      if (const std::string uid = uid_in(kind, cell.in(snapshot.state), names);
          lives.empty() || lives.back() != uid) {
        lives.push_back(uid);
      }
      for (const PicturePart& part : picture({}, cell.in(snapshot.state), names).parts) {
        const bool is_choice = part.type->kind == TypeKind::Enum || part.type->kind == TypeKind::Range;
        if (is_choice && part.path.starts_with("spec") && (!part.is_default || part.type->lo != 0)) {
          kind.varying.insert(part.path);
        }
      }
    }
  }
}

const DeclaredKind* Vocabulary::kind_named(const std::string& component) const {
  const auto found = std::ranges::find(kinds_, component, &DeclaredKind::component);
  return found == kinds_.end() ? nullptr : &*found;
}

const DeclaredKind* Vocabulary::kind_stored_in(const ir::Variable& variable) const {
  const auto found = std::ranges::find(kinds_, &variable, &DeclaredKind::store);
  return found == kinds_.end() ? nullptr : &*found;
}

/// A value of such a type stands for one object.
const DeclaredKind* Vocabulary::kind_known_by(const ir::Type& type) const {
  const auto found = std::ranges::find_if(
      kinds_, [&](const DeclaredKind& kind) { return kind.object == &type || kind.reference == &type; });
  return found == kinds_.end() ? nullptr : &*found;
}

ObjectName Vocabulary::whole(const DeclaredKind& kind) {
  return {.kind = kind.component, .text = last_segment(kind.component), .is_external = kind.is_external};
}

ObjectName Vocabulary::object(const DeclaredKind& kind, std::int64_t key, IdentityNames names) {
  const ir::Type& type = *kind.store->type->key;
  ObjectName name = whole(kind);
  name.key = names.formatter().scalar(type, key);
  const std::size_t stem =
      type.kind == TypeKind::Symmetric && key != 0 ? model::identity_stem(type).size() : 0;
  name.text = kind.noun + "-" + name.key.substr(stem);
  return name;
}

model::ValueFormatter Vocabulary::formatter(IdentityNames& names) const {
  return model::ValueFormatter([this, &names](const ir::Type& type, std::int64_t identity) {
    if (replica_types_.contains(&type)) {
      return fmt::format("replica {}", identity);
    }
    std::string plain = names.name(type, identity);
    for (const DeclaredKind& kind : kinds_) {
      // Kinds can share their names, which are then called after the kind that declares them.
      if (kind.store->type->key == &type && type.name.starts_with(kind.component + ".")) {
        return object(kind, identity, names).text;
      }
      for (const auto& [key, lives] : kind.lives) {
        if (kind.uid == &type && identity != 0 && std::ranges::count(lives, plain) != 0) {
          return "the UID of " + object(kind, key, names).text + life_suffix(kind, key, plain);
        }
      }
    }
    return plain;
  });
}

std::string Vocabulary::text(const ir::Type& type, std::int64_t scalar, IdentityNames names) const {
  return formatter(names).scalar(type, scalar);
}

std::string Vocabulary::text(ValueView value, IdentityNames names) const {
  const ValueView record = unwrapped(value);
  if (value.is_none() || !is_plain(*record.type, TypeKind::Struct)) {
    return formatter(names).value(*value.type, value.words, value.offset);
  }
  if (const DeclaredKind* kind = kind_known_by(*record.type)) {
    const model::Field& name = *record.type->find_field("name");
    const std::int64_t key = record.part(name.type, name.offset).number();
    return object(*kind, key, names).text + life_suffix(*kind, key, uid_in(*kind, record, names));
  }
  std::vector<std::string> fields;
  for (const model::Field& field : record.type->fields) {
    if (const ValueView part = record.part(field.type, field.offset); !part.is_default()) {
      fields.push_back(field.name + ": " + field_text(*record.type, field, part, names));
    }
  }
  return fmt::format("{}({})", last_segment(record.type->name), fmt::join(fields, ", "));
}

std::string Vocabulary::field_text(const ir::Type& record, const model::Field& field, ValueView value,
                                   IdentityNames& names) const {
  const auto named = name_fields_.find({&record, field.name});
  const DeclaredKind* kind = named == name_fields_.end() ? nullptr : kind_named(named->second);
  return kind == nullptr || value.is_none() ? text(value, names) : object(*kind, value.number(), names).text;
}

std::string Vocabulary::words(const NoteRecord& record) const {
  ir::Note note = *record.note;
  ir::NoteMarkup unnamed;
  for (std::size_t hole = 0; note.is_in_words(hole); ++hole) {
    if (const std::string owner = note.kind_of(hole); !owner.empty() && kind_named(owner) == nullptr) {
      unnamed.kinds[hole] = owner;
    }
  }
  note.markup = std::make_shared<const ir::NoteMarkup>(std::move(unnamed));
  return note.words([&](std::size_t hole) -> std::string {
    const std::optional<ValueView> value = record.hole(hole);
    if (!value) {
      return "?";
    }
    const DeclaredKind* kind = kind_named(record.note->kind_of(hole));
    if (kind == nullptr || !value->type->is_scalar || value->is_none()) {
      return text(*value, record.names);
    }
    // A user's note can put any value between the brackets.
    const ir::Type& key = *kind->store->type->key;
    const bool is_name = value->number() >= key.lo && value->number() <= key.hi;
    return is_name ? object(*kind, value->number(), record.names).text : text(*value, record.names);
  });
}

void Vocabulary::add_parts(ValueView value, const std::string& path, IdentityNames& names,
                           std::vector<PicturePart>& parts) const {
  const ir::Type& type = *value.type;
  const DeclaredKind* kind = kind_known_by(type);
  if (is_plain(type, TypeKind::Array)) {
    for (std::int64_t key = type.key->lo; key <= type.key->hi; ++key) {
      add_parts(value.part(type.element, static_cast<std::size_t>(key - type.key->lo) * type.element->bits),
                fmt::format("{}[{}]", path, text(*type.key, key, names)), names, parts);
    }
    return;
  }
  if (!is_plain(type, TypeKind::Struct) || (kind != nullptr && (kind->object != &type || !path.empty()))) {
    parts.push_back({path, text(value, names), &type, value.offset, value.is_default()});
    return;
  }
  for (const model::Field& field : type.fields) {
    const bool is_bookkeeping =
        kind != nullptr && (field.name == "name" || field.type == kind->bookkeeping ||
                            (field.type->form == TypeForm::Ordered && field.name != "spec"));
    const ValueView part = value.part(field.type, field.offset);
    const std::string inner = path.empty() ? field.name : path + "." + field.name;
    if (name_fields_.contains({&type, field.name})) {
      parts.push_back(
          {inner, field_text(type, field, part, names), field.type, part.offset, part.is_default()});
    } else if (!is_bookkeeping && field.type->bits != 0) {
      add_parts(part, inner, names, parts);
    }
  }
}

Picture Vocabulary::picture(ObjectName object, ValueView value, IdentityNames& names) const {
  const ValueView content = unwrapped(value);
  const DeclaredKind* kind = kind_known_by(*content.type);
  const bool is_record =
      is_plain(*content.type, TypeKind::Struct) && (kind == nullptr || kind->object == content.type);
  Picture result{.is_absent = value.is_none() && (is_record || !object.kind.empty())};
  result.object = std::move(object);
  if (!result.is_absent) {
    add_parts(is_record ? content : value, "", names, result.parts);
  }
  for (PicturePart& part : result.parts) {
    part.offset -= value.offset;
  }
  return result;
}

Picture Vocabulary::picture(const DeclaredKind& kind, std::int64_t key, ValueView value,
                            IdentityNames names) const {
  ObjectName name = object(kind, key, names);
  name.text += life_suffix(kind, key, uid_in(kind, value, names));
  return picture(std::move(name), value, names);
}

Picture Vocabulary::picture(const StateCell& cell, const ir::Bits& state, IdentityNames names) const {
  const StateCell original = original_of(recording_.program, cell);
  if (const DeclaredKind* kind = kind_stored_in(*original.variable)) {
    return picture(*kind, original.keys.front().second, cell.in(state), names);
  }
  return picture(ObjectName{.text = cell_name(original, names)}, cell.in(state), names);
}

Picture Vocabulary::picture(const StateCell& cell, std::size_t steps) const {
  return picture(cell, recording_.snapshots[steps].state, recording_.snapshots[steps].names);
}

std::string Vocabulary::cell_name(const StateCell& cell, IdentityNames names) const {
  std::string owner = cell.variable->component;
  std::string keys;
  for (std::size_t position = 0; position < cell.keys.size(); ++position) {
    const auto& [type, key] = cell.keys[position];
    const std::string index = "[" + formatter(names).scalar(*type, key) + "]";
    if (position > 0 || !cell.variable->per_instance) {
      keys += index;
    } else if (!is_lone(*type)) {
      owner += index;
    }
  }
  return (owner.empty() ? "" : owner + ".") + cell.variable->name + keys;
}

Portrait Vocabulary::portrait(const Picture& picture) const {
  const DeclaredKind* kind = kind_named(picture.object.kind);
  Portrait result{picture.object, picture.is_absent};
  for (const PicturePart& part : picture.parts) {
    if (!part.is_default || part.path.empty() || (kind != nullptr && kind->varying.contains(part.path))) {
      result.fields.push_back({part.path, part.text});
    }
  }
  return result;
}

}  // namespace trawl::counterexamples
