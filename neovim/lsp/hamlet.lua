-- Only a `hamletc` on PATH is started, never one from the project's folder: opening a file must not run its code.
---@type vim.lsp.Config
return {
  cmd = { "hamletc", "lsp" },
  filetypes = { "hamlet" },
  root_markers = { ".git" },
  init_options = { status = true },
  handlers = {
    ["hamlet/status"] = function(_, status)
      require("hamlet").on_status(status)
    end,
    ["window/showMessage"] = function(_, params)
      require("hamlet.messages").show(params)
    end,
    ["workspace/inlayHint/refresh"] = function(_, _, context)
      return require("hamlet").refresh_hints(context.client_id)
    end,
  },
  on_attach = function(client, buffer)
    require("hamlet").on_attach(client, buffer)
  end,
}
