#include <algorithm>
#include <array>

#include "model/syntax/parser.h"

namespace trawl::syntax {
namespace {

Decl parse_declaration(Tokens& tokens);

std::vector<Decl> parse_members(Tokens& tokens, Decl (*parse_member)(Tokens&)) {
  const Tokens::Nested nested(tokens);
  tokens.open_block();
  std::vector<Decl> members;
  while (!tokens.accept("}")) {
    if (!tokens.accept(";") && !tokens.accept(",")) {
      members.push_back(parse_member(tokens));
    }
  }
  return members;
}

Parameter parse_function_parameter(Tokens& tokens);

Parameter parse_parameter(Tokens& tokens) {
  if (tokens.at("var") && tokens.at_word(1)) {
    tokens.fail_expected("a name", "only a function's parameter can be 'var'");
  }
  Parameter parameter{.name = tokens.expect_name("a name")};
  tokens.expect(":");
  parameter.has_signature = tokens.at("fn") && tokens.at("(", 1);
  parameter.type = parameter.has_signature ? parse_path(tokens) : parse_type(tokens);
  if (parameter.has_signature) {
    const Tokens::Nested nested(tokens);
    tokens.expect("(");
    while (tokens.list_continues(")", parameter.parameters.empty())) {
      parameter.parameters.push_back(parse_function_parameter(tokens));
    }
    if (tokens.accept("->")) {
      parameter.result = parse_type(tokens);
    }
  }
  if (tokens.accept("=")) {
    parameter.default_value = parse_type_or_value(tokens);
  }
  parameter.span = tokens.since(parameter.name.span);
  return parameter;
}

Parameter parse_function_parameter(Tokens& tokens) {
  const bool is_changeable = tokens.at_word(1) && tokens.accept("var");
  Parameter parameter = parse_parameter(tokens);
  parameter.is_changeable = is_changeable;
  return parameter;
}

std::vector<Parameter> parse_parameters(Tokens& tokens, Parameter (*parse_one)(Tokens&) = parse_parameter) {
  std::vector<Parameter> parameters;
  if (tokens.accept("(")) {
    while (tokens.list_continues(")", parameters.empty())) {
      parameters.push_back(parse_one(tokens));
    }
  }
  return parameters;
}

void parse_declared_name(Tokens& tokens, Decl& decl) {
  decl.name = tokens.expect_name("a name");
}

void parse_description(Tokens& tokens, Decl& decl) {
  if (tokens.peek().kind == TokenKind::String) {
    decl.text = tokens.expect_string("a description");
  }
}

void parse_value(Tokens& tokens, Decl& decl) {
  decl.value = parse_expression(tokens);
}

void parse_assigned_value(Tokens& tokens, Decl& decl) {
  tokens.expect("=");
  parse_value(tokens, decl);
}

void parse_body(Tokens& tokens, Decl& decl) {
  decl.body = parse_block(tokens);
}

void parse_import(Tokens& tokens, Decl& decl) {
  if (tokens.peek().kind == TokenKind::String) {
    decl.name.span = tokens.peek().span;
    decl.text = tokens.expect_string("a path");
  } else {
    decl.name = tokens.expect_path("'kubernetes', or a path in quotes");
  }
  tokens.expect("{");
  decl.names = parse_names(tokens, "}");
}

void parse_const(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  if (tokens.accept(":")) {
    decl.type = parse_type(tokens);
  }
  parse_assigned_value(tokens, decl);
}

void parse_type_alias(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  tokens.expect("=");
  decl.type = parse_type(tokens);
}

void parse_enum(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  tokens.expect("{");
  if (tokens.at("}")) {
    tokens.fail_expected("at least one member");
  }
  while (tokens.list_continues("}", decl.enum_members.empty())) {
    EnumMember& member = decl.enum_members.emplace_back();
    member.name = tokens.expect_name("a member");
    member.payload = parse_parameters(tokens);
  }
}

void parse_identities(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  tokens.expect("[");
  parse_value(tokens, decl);
  if (tokens.accept(",")) {
    decl.operands.push_back(parse_expression(tokens));
  }
  tokens.expect("]");
}

void parse_struct(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  tokens.open_block();
  while (!tokens.accept("}")) {
    tokens.mark(TokenRole::Item);
    decl.parameters.push_back(parse_parameter(tokens));
    if (!tokens.accept(",")) {
      tokens.accept(";");
    }
  }
}

void parse_typed_name(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  tokens.expect(":");
  decl.type = parse_type(tokens);
}

void parse_var(Tokens& tokens, Decl& decl) {
  parse_typed_name(tokens, decl);
  if (tokens.accept("=")) {
    parse_value(tokens, decl);
  }
  if (tokens.accept("mirrors")) {
    decl.operands.push_back(parse_path(tokens));
  }
}

void parse_signature(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  decl.parameters = parse_parameters(tokens);
}

void parse_function_after_name(Tokens& tokens, Decl& decl) {
  decl.parameters = parse_parameters(tokens, parse_function_parameter);
  if (tokens.accept("->")) {
    decl.type = parse_type(tokens);
  }
  parse_body(tokens, decl);
}

void parse_function(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  parse_function_after_name(tokens, decl);
}

void parse_urgency(Tokens& tokens, Decl& decl) {
  if (!decl.is_urgent && tokens.accept("urgent")) {
    tokens.expect("when");
    decl.operands.push_back(parse_expression(tokens));
  }
}

void parse_handler(Tokens& tokens, Decl& decl) {
  if (tokens.at("start") && (tokens.at("{", 1) || tokens.at("urgent", 1))) {
    decl.kind = DeclKind::Start;
    parse_declared_name(tokens, decl);
    parse_urgency(tokens, decl);
  } else {
    decl.value = parse_path(tokens);
    tokens.expect("(");
    decl.names = parse_names(tokens, ")");
  }
  parse_body(tokens, decl);
}

void parse_action(Tokens& tokens, Decl& decl) {
  parse_signature(tokens, decl);
  if (tokens.accept("when")) {
    parse_value(tokens, decl);
  }
  parse_urgency(tokens, decl);
  parse_body(tokens, decl);
}

void parse_instance(Tokens& tokens, Decl& decl) {
  Expr path = parse_path(tokens);
  decl.kind = tokens.at("(") ? DeclKind::Instance : DeclKind::Alias;
  decl.value = tokens.at("(") ? parse_call(tokens, std::move(path), parse_type_or_value) : std::move(path);
}

void parse_component(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  if (tokens.accept("=")) {
    parse_instance(tokens, decl);
    return;
  }
  if (tokens.accept("[")) {
    decl.parameters.push_back(parse_parameter(tokens));
    tokens.accept(",");
    tokens.expect("]");
  }
  decl.members = parse_members(tokens, parse_declaration);
}

void parse_embedding(Tokens& tokens, Decl& decl) {
  decl.is_embedded = true;
  parse_instance(tokens, decl);
  const Span module = decl.kind == DeclKind::Alias ? decl.value->span : decl.value->operands.front().span;
  decl.name = {"embed " + module.excerpt(), module};
}

void parse_module(Tokens& tokens, Decl& decl) {
  parse_signature(tokens, decl);
  decl.members = parse_members(tokens, parse_declaration);
}

void parse_static_if(Tokens& tokens, Decl& decl) {
  const Tokens::Nested nested(tokens);
  tokens.expect("if");
  parse_value(tokens, decl);
  decl.members = parse_members(tokens, parse_declaration);
  if (!tokens.accept("else")) {
    return;
  }
  if (tokens.at("if")) {
    decl.else_members.push_back({.kind = DeclKind::StaticIf, .span = tokens.peek().span});
    parse_static_if(tokens, decl.else_members.back());
  } else {
    decl.else_members = parse_members(tokens, parse_declaration);
  }
}

void parse_static_declaration(Tokens& tokens, Decl& decl) {
  if (!tokens.accept("assert")) {
    parse_static_if(tokens, decl);
    return;
  }
  decl.kind = DeclKind::StaticAssert;
  parse_value(tokens, decl);
  if (tokens.peek(1).kind == TokenKind::String && tokens.accept(",")) {
    decl.text = tokens.expect_string("a message in quotes");
  }
}

void parse_simplification(Tokens& tokens, Decl& decl) {
  parse_words(tokens, decl.body.emplace_back(Stmt{.kind = StmtKind::Note, .span = tokens.peek().span}));
}

void parse_declared_note(Tokens& tokens, Decl& decl) {
  parse_note(tokens, decl.body.emplace_back(Stmt{.kind = StmtKind::Note, .span = tokens.peek().span}));
}

void parse_fault(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  parse_assigned_value(tokens, decl);
}

void parse_allow_cut(Tokens& tokens, Decl& decl) {
  tokens.expect("cut");
  decl.text = tokens.expect_string("the start of a reason, in quotes");
}

void parse_waiver(Tokens& tokens, Decl& decl) {
  decl.name = tokens.expect_path("the name of a property");
  parse_description(tokens, decl);
}

void parse_property_head(Tokens& tokens, Decl& decl) {
  parse_signature(tokens, decl);
  parse_description(tokens, decl);
  tokens.expect(":");
}

template <PropertyForm Form>
void parse_safety(Tokens& tokens, Decl& decl) {
  decl.form = Form;
  parse_property_head(tokens, decl);
  parse_value(tokens, decl);
}

/// A temporal word is a name when nothing that could be its operand follows.
bool accept_temporal(Tokens& tokens, std::string_view word) {
  const Token& after = tokens.peek(1);
  const bool is_operator = after.text == "leadsto" || after.text == "implies" || after.text == "in";
  const bool starts_operand = after.kind == TokenKind::Number || (tokens.at_word(1) && !is_operator) ||
                              after.text == "(" || after.text == "!" || after.text == "-" ||
                              after.text == "{";
  return starts_operand && tokens.accept_keyword(word);
}

void parse_progress(Tokens& tokens, Decl& decl) {
  parse_property_head(tokens, decl);
  if (tokens.at_word(1) && accept_temporal(tokens, "stops")) {
    decl.form = PropertyForm::Stops;
    decl.value = parse_path(tokens);
    if (tokens.accept("by")) {
      decl.operands.push_back(parse_path(tokens));
    }
    return;
  }
  if (accept_temporal(tokens, "eventually")) {
    decl.form = accept_temporal(tokens, "always") ? PropertyForm::EventuallyAlways : PropertyForm::Eventually;
  } else if (accept_temporal(tokens, "always")) {
    if (!tokens.accept("eventually")) {
      tokens.fail_expected("'eventually'", "what must always hold is an invariant");
    }
    decl.form = PropertyForm::AlwaysEventually;
  } else {
    decl.operands.push_back(parse_expression(tokens));
    if (!tokens.accept("leadsto")) {
      tokens.fail_expected("'leadsto'",
                           "progress is 'eventually e', 'always eventually e', "
                           "'eventually always e', 'a leadsto b' or 'stops f'");
    }
    decl.form = PropertyForm::LeadsTo;
  }
  parse_value(tokens, decl);
  if (decl.form == PropertyForm::LeadsTo && tokens.accept("within")) {
    decl.operands.push_back(parse_expression(tokens));
  }
}

void parse_rate(Tokens& tokens, Decl& decl) {
  decl.form = PropertyForm::Rate;
  parse_property_head(tokens, decl);
  tokens.expect("at");
  tokens.expect("most");
  decl.operands.push_back(parse_expression(tokens));
  decl.value = parse_path(tokens);
  tokens.expect("per");
  decl.operands.push_back(parse_expression(tokens));
}

void parse_expectation(Tokens& tokens, Decl& decl) {
  decl.name = tokens.expect_path("the name of a property");
  if (tokens.accept("holds")) {
    decl.kind = DeclKind::ExpectHolds;
    if (tokens.accept_keyword("when")) {
      parse_value(tokens, decl);
    }
    return;
  }
  if (!tokens.accept("violated")) {
    tokens.fail_expected("'violated' or 'holds'");
  }
  decl.kind = DeclKind::ExpectViolated;
  decl.has_causes = tokens.accept_keyword("by");
  if (decl.has_causes) {
    tokens.mark(TokenRole::Operand);
    tokens.expect("{");
    decl.names = parse_names(tokens, "}");
  }
}

Decl parse_variant_member(Tokens& tokens) {
  tokens.mark(TokenRole::Item);
  Decl decl{.kind = DeclKind::Setting, .span = tokens.peek().span};
  if (tokens.accept_keyword("expect")) {
    parse_expectation(tokens, decl);
  } else if (tokens.accept_keyword("allow")) {
    decl.kind = DeclKind::AllowCut;
    parse_allow_cut(tokens, decl);
  } else if (tokens.accept_keyword("waive")) {
    decl.kind = DeclKind::Waive;
    parse_waiver(tokens, decl);
  } else if (tokens.accept_keyword("assume")) {
    decl.kind = DeclKind::Assume;
    parse_value(tokens, decl);
  } else if (tokens.accept_keyword("faults")) {
    decl.kind = DeclKind::FaultTotal;
    decl.name = {"faults", decl.span};
    parse_value(tokens, decl);
  } else if (tokens.accept_keyword("override")) {
    decl.kind = DeclKind::Override;
    tokens.expect("fn");
    decl.name = tokens.expect_path("the name of a function");
    parse_function_after_name(tokens, decl);
  } else {
    decl.name =
        tokens.expect_path("a setting, 'faults', 'expect', 'allow cut', 'assume', 'override fn' or '}'");
    parse_assigned_value(tokens, decl);
  }
  decl.span = tokens.since(decl.span);
  return decl;
}

void parse_variant(Tokens& tokens, Decl& decl) {
  parse_declared_name(tokens, decl);
  if (tokens.accept("extends")) {
    decl.names.push_back(tokens.expect_name("the name of a variant"));
  }
  parse_description(tokens, decl);
  decl.members = parse_members(tokens, parse_variant_member);
}

struct DeclarationForm {
  std::string_view keyword;
  DeclKind kind;
  void (*parse_rest)(Tokens&, Decl&);
};

constexpr auto declaration_forms = std::to_array<DeclarationForm>({
    {"import", DeclKind::Import, parse_import},
    {"const", DeclKind::Const, parse_const},
    {"type", DeclKind::TypeAlias, parse_type_alias},
    {"enum", DeclKind::Enum, parse_enum},
    {"symmetric", DeclKind::Symmetric, parse_identities},
    {"ordered", DeclKind::Ordered, parse_identities},
    {"struct", DeclKind::Struct, parse_struct},
    {"var", DeclKind::Var, parse_var},
    {"fn", DeclKind::Function, parse_function},
    {"event", DeclKind::Event, parse_signature},
    {"on", DeclKind::Handler, parse_handler},
    {"init", DeclKind::Init, parse_body},
    {"action", DeclKind::Action, parse_action},
    {"component", DeclKind::Component, parse_component},
    {"embed", DeclKind::Instance, parse_embedding},
    {"module", DeclKind::Module, parse_module},
    {"static", DeclKind::StaticIf, parse_static_declaration},
    {"simplification", DeclKind::Simplification, parse_simplification},
    {"note", DeclKind::Note, parse_declared_note},
    {"fault", DeclKind::Fault, parse_fault},
    {"symbolic", DeclKind::Symbolic, parse_typed_name},
    {"assume", DeclKind::Assume, parse_value},
    {"allow", DeclKind::AllowCut, parse_allow_cut},
    {"waive", DeclKind::Waive, parse_waiver},
    {"invariant", DeclKind::Property, parse_safety<PropertyForm::Invariant>},
    {"reachable", DeclKind::Property, parse_safety<PropertyForm::Reachable>},
    {"step", DeclKind::Property, parse_safety<PropertyForm::Step>},
    {"final", DeclKind::Property, parse_safety<PropertyForm::Final>},
    {"progress", DeclKind::Property, parse_progress},
    {"rate", DeclKind::Property, parse_rate},
    {"variant", DeclKind::Variant, parse_variant},
});

constexpr auto modifiers = std::to_array<std::pair<std::string_view, bool Decl::*>>({
    {"export", &Decl::is_exported},
    {"hidden", &Decl::is_hidden},
    {"distinct", &Decl::is_distinct},
    {"strong", &Decl::is_strong},
    {"optional", &Decl::is_optional},
    {"urgent", &Decl::is_urgent},
    {"routine", &Decl::is_routine},
    {"periodic", &Decl::is_periodic},
});

std::vector<std::string> declaration_words() {
  std::vector<std::string> words;
  words.reserve(declaration_forms.size() + modifiers.size());
  for (const DeclarationForm& form : declaration_forms) {
    words.emplace_back(form.keyword);
  }
  for (const auto& [word, flag] : modifiers) {
    words.emplace_back(word);
  }
  return words;
}

bool accept_modifier(Tokens& tokens, Decl& decl) {
  for (const auto& [word, flag] : modifiers) {
    if (!(decl.*flag) && tokens.accept(word)) {
      decl.*flag = true;
      return true;
    }
  }
  return false;
}

Decl parse_declaration(Tokens& tokens) {
  tokens.mark(TokenRole::Item);
  Decl decl{.span = tokens.peek().span};
  while (accept_modifier(tokens, decl)) {
  }
  if ((decl.is_strong || decl.is_optional || decl.is_urgent || decl.is_routine || decl.is_periodic) &&
      !tokens.at("action")) {
    tokens.fail_expected("'action'");
  }
  if (decl.is_hidden && !tokens.at("var")) {
    tokens.fail_expected("'var'");
  }
  if (decl.is_distinct && !tokens.at("type")) {
    tokens.fail_expected("'type'");
  }
  const auto* form = std::ranges::find(declaration_forms, tokens.peek().text, &DeclarationForm::keyword);
  if (form == declaration_forms.end()) {
    tokens.fail_expected("a declaration", tokens.at("func")
                                              ? "did you mean 'fn'?"
                                              : did_you_mean(tokens.peek().text, declaration_words()));
  }
  tokens.next();
  decl.kind = form->kind;
  form->parse_rest(tokens, decl);
  decl.span = tokens.since(decl.span);
  return decl;
}

/// After an error, goes on at the next declaration that starts a line outside the one that was broken.
void recover(Tokens& tokens, std::size_t broken) {
  const std::size_t error = std::max(tokens.position(), broken + 1);
  const std::vector<std::string> words = declaration_words();
  tokens.rewind(broken);
  for (int depth = 0; !tokens.at_end(); tokens.next()) {
    const Token& token = tokens.peek();
    if (tokens.position() >= error && depth <= 0 && std::ranges::find(words, token.text) != words.end()) {
      const char before = token.span.source->text()[token.span.begin - 1];
      if (before == '\n' || before == '\r') {
        return;
      }
    }
    depth += tokens.at("{") ? 1 : 0;
    depth -= tokens.at("}") ? 1 : 0;
  }
}

Tokens tokens_of(const Source& source) {
  std::vector<Diagnostic> errors;
  Tokens tokens(tokenise({&source, 0, static_cast<std::uint32_t>(source.text().size())}, errors));
  if (!errors.empty()) {
    throw InputError(std::move(errors));
  }
  return tokens;
}

std::vector<Decl> parse_declarations(Tokens& tokens) {
  std::vector<Decl> declarations;
  std::vector<Diagnostic> errors;
  while (!tokens.at_end() && errors.size() <= most_reported_errors) {
    const std::size_t start = tokens.position();
    try {
      if (!tokens.accept(";")) {
        declarations.push_back(parse_declaration(tokens));
      }
    } catch (const SyntaxError& error) {
      errors.push_back(error.diagnostic);
      recover(tokens, start);
    }
  }
  if (!errors.empty()) {
    throw InputError(std::move(errors));
  }
  return declarations;
}

}  // namespace

File parse_file(const SourcePtr& source) {
  Tokens tokens = tokens_of(*source);
  return {source, parse_declarations(tokens)};
}

std::vector<Token> parsed_tokens(const Source& source) {
  Tokens tokens = tokens_of(source);
  parse_declarations(tokens);
  return tokens.all();
}

Expr parse_lone_expression(const Source& source) {
  Tokens tokens = tokens_of(source);
  try {
    Expr expression = parse_expression(tokens);
    if (!tokens.at_end()) {
      tokens.fail_expected("nothing more");
    }
    return expression;
  } catch (const SyntaxError& error) {
    throw InputError(error.diagnostic);
  }
}

}  // namespace trawl::syntax
