// The Language Server Protocol's messages. One thread answers them in turn, and analyses when none is
// waiting.
#include "lsp/server.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "lsp/hover.h"
#include "lsp/message_reader.h"
#include "lsp/open_documents.h"
#include "model/format/format.h"
#include "support/terminal.h"

namespace trawl::lsp {
namespace {

using nlohmann::json;

enum class ErrorCode : std::int32_t {
  NotJson = -32700,
  BadRequest = -32600,
  UnknownMethod = -32601,
  BadParameters = -32602,
  NotInitialised = -32002,
  Failed = -32803,
};

struct ResponseError {
  ErrorCode code;
  std::string message;
};

json json_of(TextPosition position) {
  return {{"line", position.line}, {"character", position.character}};
}

json json_of(TextRange range) {
  return {{"start", json_of(range.start)}, {"end", json_of(range.end)}};
}

json json_of(const DocumentRange& location) {
  return {{"uri", location.uri}, {"range", json_of(location.range)}};
}

json json_of(const Complaint& complaint) {
  constexpr int error_severity = 1;
  json diagnostic = {{"range", json_of(complaint.range)},
                     {"severity", error_severity},
                     {"source", "trawl"},
                     {"message", complaint.message}};
  if (complaint.cause) {
    diagnostic["relatedInformation"].push_back(
        {{"location", json_of(*complaint.cause)}, {"message", "the error is here"}});
  }
  return diagnostic;
}

TextPosition position_from(const json& position) {
  if (!position.at("line").is_number_unsigned() || !position.at("character").is_number_unsigned()) {
    throw ResponseError{ErrorCode::BadParameters, "a position's line and character are whole numbers from 0"};
  }
  return {position.at("line"), position.at("character")};
}

std::string uri_in(const json& parameters) {
  return parameters.at("textDocument").at("uri");
}

void send(json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, json::error_handler_t::replace);
  print_result(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
}

void refuse(const json& id, const ResponseError& refusal) {
  send({{"id", id}, {"error", {{"code", static_cast<int>(refusal.code)}, {"message", refusal.message}}}});
}

void publish(const Complaints& complaints) {
  json diagnostics = json::array();
  for (const Complaint& complaint : complaints.errors) {
    diagnostics.push_back(json_of(complaint));
  }
  send({{"method", "textDocument/publishDiagnostics"},
        {"params", {{"uri", complaints.uri}, {"diagnostics", std::move(diagnostics)}}}});
}

json capabilities() {
  constexpr int whole_text = 1;
  return {{"textDocumentSync", {{"openClose", true}, {"change", whole_text}, {"save", true}}},
          {"hoverProvider", true},
          {"definitionProvider", true},
          {"documentFormattingProvider", true}};
}

class Server {
 public:
  bool run() {
    MessageReader input;
    while (phase_ != Phase::Ended) {
      if (!input.has_more()) {
        refresh();
      }
      const std::optional<std::string> body = input.next();
      if (!body) {
        break;
      }
      receive(json::parse(*body, nullptr, false));
    }
    return was_shut_down_;
  }

 private:
  enum class Phase : std::uint8_t { Waiting, Serving, Ended };

  void refresh() { std::ranges::for_each(documents_.refresh(), publish); }

  void receive(const json& message) {
    if (message.is_discarded()) {
      refuse(nullptr, {ErrorCode::NotJson, "the message is not JSON, or is too large"});
      return;
    }
    const bool is_request = message.contains("id");
    const bool has_usable_id = is_request && (message["id"].is_number() || message["id"].is_string());
    const json id = has_usable_id ? message["id"] : json();
    if (!message.contains("method") || !message["method"].is_string() || is_request != has_usable_id) {
      if (!message.contains("result") && !message.contains("error")) {
        refuse(id, {ErrorCode::BadRequest, "the message is neither a request nor a notification"});
      }
      return;
    }
    const std::optional<ResponseError> refusal = attempt(message, id);
    if (refusal && is_request) {
      refuse(id, *refusal);
    } else if (refusal) {
      print_error(fmt::format("trawl: ignored a notification: {}\n", printable(refusal->message)));
    }
  }

  std::optional<ResponseError> attempt(const json& message, const json& id) {
    static const json nothing;
    const json& parameters = message.contains("params") ? message["params"] : nothing;
    try {
      if (id.is_null()) {
        notice(message["method"], parameters);
      } else {
        json result = answer(message["method"], parameters);
        send({{"id", id}, {"result", std::move(result)}});
      }
      return std::nullopt;
    } catch (const ResponseError& refusal) {
      return refusal;
    } catch (const json::exception& error) {
      return ResponseError{ErrorCode::BadParameters, error.what()};
    } catch (const OutputError&) {
      throw;
    } catch (const std::exception& error) {
      return ResponseError{ErrorCode::Failed, error.what()};
    }
  }

  void notice(const std::string& method, const json& parameters) {
    if (method == "exit") {
      phase_ = Phase::Ended;
    } else if (phase_ != Phase::Serving || was_shut_down_) {
      return;
    } else if (method == "textDocument/didOpen") {
      documents_.set_text(uri_in(parameters), parameters.at("textDocument").at("text"));
    } else if (method == "textDocument/didChange") {
      for (const json& change : parameters.at("contentChanges")) {
        apply(uri_in(parameters), change);
      }
    } else if (method == "textDocument/didClose") {
      documents_.close(uri_in(parameters));
      publish({uri_in(parameters)});
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      documents_.outdate_importers();
    }
  }

  json answer(const std::string& method, const json& parameters) {
    if (method == "initialize" && phase_ == Phase::Waiting) {
      phase_ = Phase::Serving;
      return {{"capabilities", capabilities()},
              {"serverInfo", {{"name", "trawl"}, {"version", TRAWL_VERSION}}}};
    }
    if (phase_ == Phase::Waiting) {
      throw ResponseError{ErrorCode::NotInitialised, "'initialize' comes first"};
    }
    if (was_shut_down_ || method == "initialize") {
      throw ResponseError{ErrorCode::BadRequest,
                          was_shut_down_ ? "only 'exit' can follow" : "it is initialised"};
    }
    refresh();
    if (method == "shutdown") {
      was_shut_down_ = true;
      return nullptr;
    }
    if (method == "textDocument/formatting") {
      return formatting(open_source(uri_in(parameters)));
    }
    if (method != "textDocument/hover" && method != "textDocument/definition") {
      throw ResponseError{ErrorCode::UnknownMethod, "there is no method " + method};
    }
    const auto name = documents_.name_at(uri_in(parameters), position_from(parameters.at("position")));
    if (!name) {
      return nullptr;
    }
    if (method == "textDocument/definition") {
      return json_of(documents_.location_of(name->entity->name));
    }
    return {{"contents", {{"kind", "markdown"}, {"value", hover_text(*name->entity)}}},
            {"range", json_of(name->range)}};
  }

  [[nodiscard]] const Source& open_source(const std::string& uri) const {
    const Source* source = documents_.source(uri);
    if (source == nullptr) {
      throw ResponseError{ErrorCode::BadParameters, uri + " is not open"};
    }
    return *source;
  }

  /// Some editors send a range even when they are asked for the whole text.
  void apply(const std::string& uri, const json& change) {
    const Source& source = open_source(uri);
    std::string text = change.at("text");
    if (change.contains("range") && !change["range"].is_null()) {
      const std::size_t begin = offset_of(source, position_from(change["range"].at("start")));
      const std::size_t end = offset_of(source, position_from(change["range"].at("end")));
      text = source.text().substr(0, begin) + text + source.text().substr(std::max(begin, end));
    }
    documents_.set_text(uri, std::move(text));
  }

  /// A text that does not parse is left alone; its diagnostics say why.
  static json formatting(const Source& source) {
    try {
      const std::string text = format::formatted(source.path(), source.text());
      json edits = json::array();
      if (text != source.text()) {
        edits.push_back({{"range", json_of(range_of(source, 0, source.text().size()))}, {"newText", text}});
      }
      return edits;
    } catch (const InputError&) {
      return nullptr;
    }
  }

  OpenDocuments documents_;
  Phase phase_ = Phase::Waiting;
  bool was_shut_down_ = false;
};

}  // namespace

bool serve() {
  return Server().run();
}

}  // namespace trawl::lsp
