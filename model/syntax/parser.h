// Recursive descent, one file for each level of the grammar. Each function throws SyntaxError.
#pragma once

#include "model/syntax/ast.h"
#include "model/syntax/tokens.h"

namespace trawl::syntax {

Expr parse_expression(Tokens& tokens);
/// What follows `in`: nothing looser than a range.
Expr parse_domain(Tokens& tokens);
/// A name with its fields, indices and calls.
Expr parse_postfix(Tokens& tokens);
/// A name with dots, and nothing else.
Expr parse_path(Tokens& tokens);
Expr parse_type(Tokens& tokens);
/// The argument of a module, which may be a type or a value.
Expr parse_type_or_value(Tokens& tokens);
/// The parenthesised arguments after `callee`.
Expr parse_call(Tokens& tokens, Expr callee, Expr (*parse_argument)(Tokens&));

Block parse_block(Tokens& tokens);
/// A string with holes, into the `texts` and `operands` of the statement.
void parse_words(Tokens& tokens, Stmt& statement);
/// Words, or a tag with arguments or words or both.
void parse_note(Tokens& tokens, Stmt& statement);
/// Names up to `closer`, whose opener has been taken.
std::vector<Name> parse_names(Tokens& tokens, std::string_view closer);

}  // namespace trawl::syntax
