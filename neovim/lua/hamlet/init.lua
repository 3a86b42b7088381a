-- What Neovim needs beyond standard LSP: the server's commands, its status, and a run's progress.

local M = {}

--- Why the server cannot start, in words for the user, or nil if it can.
function M.problem()
  if vim.fn.has("nvim-0.11") == 0 then
    return "HAMLET's language server needs Neovim 0.11 or newer."
  end
  local cmd = vim.lsp.config.hamlet.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    return ("HAMLET's language server, %s, was not found. "):format(cmd[1])
      .. "In a clone of the HAMLET repository, run `pip install .` (Python 3.11 or newer), "
      .. "then start Neovim with that environment active. See :help hamlet-server."
  end
end

--- Sends one of the server's commands about a buffer. `on_result` is called only on success.
function M.execute(buffer, command, on_result)
  local client = vim.lsp.get_clients({ name = "hamlet", bufnr = buffer })[1]
  if not client then
    local problem = M.problem() or "HAMLET's language server is not attached. See :checkhealth vim.lsp."
    return vim.notify(problem, vim.log.levels.WARN)
  end
  local params = { command = command, arguments = { vim.uri_from_bufnr(buffer) } }
  client:request("workspace/executeCommand", params, function(err, result)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result, client)
    end
  end, buffer)
end

--- The current buffer's counts and best score, for a status line.
function M.status()
  local status = vim.b.hamlet_status
  if not status then
    return ""
  end
  local parts = { status.accepted .. " accepted" }
  if status.undecided > 0 then
    table.insert(parts, status.undecided .. " undecided")
  end
  if type(status.best) == "number" then
    table.insert(parts, ("best %#.4g"):format(status.best))
  end
  if status.running then
    table.insert(parts, "running")
  end
  return table.concat(parts, " · ")
end

function M.on_status(status)
  local buffer = vim.uri_to_bufnr(status.uri)
  vim.b[buffer].hamlet_status = status
  vim.api.nvim_exec_autocmds("User", { pattern = "HamletStatus", data = { buffer = buffer }, modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

--- Neovim's own handler keeps the old hints on screen if it redraws before the new ones arrive, so they are reset.
function M.refresh_hints(client_id)
  for buffer in pairs(vim.lsp.get_client_by_id(client_id).attached_buffers) do
    if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
      vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

local function show_lenses(buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 leaves refreshing to its users.
  vim.api.nvim_create_autocmd("User", {
    group = vim.api.nvim_create_augroup("hamlet.lenses." .. buffer, {}),
    pattern = "HamletStatus",
    callback = function(event)
      if event.data.buffer == buffer then
        vim.lsp.codelens.refresh({ bufnr = buffer })
      end
    end,
  })
end

function M.on_attach(_, buffer)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  show_lenses(buffer)
  if vim.g.hamlet_progress ~= false then
    local group = vim.api.nvim_create_augroup("hamlet.progress", {})
    vim.api.nvim_create_autocmd("LspProgress", { group = group, callback = require("hamlet.messages").progress })
  end
end

return M
