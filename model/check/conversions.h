// The implicit conversions. Each function throws CheckError when there is none.
#pragma once

#include "model/check/scope.h"

namespace trawl::check {

/// The type of `none` until its context gives it one.
const Type* none_type();

/// `expr` as a `target`, with the range check, wrapping or unwrapping that this takes.
ExprPtr convert(model::TypeTable& types, const ExprPtr& expr, const Type* target);
bool is_convertible(model::TypeTable& types, const Type* source, const Type* target);
/// Whether they are two distinct ranges, or optionals of them.
bool are_kept_apart(const Type* left, const Type* right);
/// An error as a function's `result`: as itself, or as the one member of an enum that carries it, and as the
/// result's error rather than its value. Null if it is neither.
ExprPtr convert_error(model::TypeTable& types, const ExprPtr& error, const Type* result);
/// `convert` for what a function returns, where an error also becomes the member of an enum that carries it.
ExprPtr convert_result(model::TypeTable& types, const ExprPtr& expr, const Type* result);
/// Unwraps `expr` if it is optional.
ExprPtr unwrapped(const ExprPtr& expr);
/// The type that both convert to without failing, or null.
const Type* common_type(model::TypeTable& types, const Type* left, const Type* right);
/// The type of `expr`, or for a number the smallest range that its text shows it to lie in.
const Type* narrowest_type(model::TypeTable& types, const typed::Expr& expr);
/// What a literal should be where `expected`, which may be null, is wanted.
const Type* plain_type(const Type* expected);

/// Member number `member` of an enum, with a null `payload` if it has none.
ExprPtr make_member(const Type* type, std::size_t member, const ExprPtr& payload, Span span);

void require_concrete(const typed::Expr& expr);
[[noreturn]] void reject_type(const typed::Expr& found, const std::string& expected, std::string hint = "");

}  // namespace trawl::check
