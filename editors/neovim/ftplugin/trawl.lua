vim.bo.commentstring = "// %s"
vim.bo.expandtab = true
vim.bo.shiftwidth = 2

-- One server for all buffers, so that an import sees unsaved text.
local config = { name = "trawl", cmd = { "trawl", "lsp" } }
if vim.lsp.start then
  vim.lsp.start(config, { reuse_client = function(client) return client.name == config.name end })
else
  -- Neovim 0.7, which Debian 12 has.
  if not vim.lsp.get_client_by_id(vim.g.trawl_client or -1) then
    vim.g.trawl_client = vim.lsp.start_client(config)
  end
  vim.lsp.buf_attach_client(0, vim.g.trawl_client)
  vim.bo.tagfunc = "v:lua.vim.lsp.tagfunc"
end
vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = true })
vim.keymap.set("n", "gd", vim.lsp.buf.definition, { buffer = true })
