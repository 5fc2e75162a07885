"use strict";

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("trawl").get("path"), args: ["lsp"] };
  client = new LanguageClient("trawl", "Trawl", server, {
    documentSelector: [{ language: "trawl" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.trawl") },
  });
  return client.start();
};

exports.deactivate = () => client && client.stop();
