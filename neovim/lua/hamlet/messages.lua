-- A run's progress and the server's messages. Text that overflows the command line stops the editor at a
-- "Press ENTER" prompt, and these come while the user is typing.

local M = {}

local READING_TIME = 5000 -- milliseconds
local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN } -- by the protocol's MessageType
local corner

local function close(window)
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
end

--- It takes no focus, and stays for a user who is away.
local function show_in_corner(text)
  close(corner)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n"))
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = math.min(60, vim.o.columns - 2),
    height = 1,
    style = "minimal",
    border = "rounded",
    focusable = false,
  })
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  corner = window
  vim.defer_fn(function()
    vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI" }, {
      callback = function()
        pcall(close, window) -- the command-line window forbids it, and then the next move tries again
        return not vim.api.nvim_win_is_valid(window)
      end,
    })
  end, READING_TIME)
end

--- Answers `window/showMessage`. A warning or an error is worth the prompt.
function M.show(params)
  local level = LEVELS[params.type]
  if level or vim.fn.strdisplaywidth(params.message) <= vim.v.echospace then
    vim.notify(params.message, level or vim.log.levels.INFO)
  else
    show_in_corner(params.message)
  end
end

--- Answers the `LspProgress` event, since Neovim shows no progress by itself.
function M.progress(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  local value = event.data.params.value
  if client and client.name == "hamlet" and vim.fn.mode() == "n" then
    local line = value.kind == "end" and "" or ("AutoML %d%%: %s"):format(value.percentage or 0, value.message or "")
    vim.api.nvim_echo({ { vim.fn.strcharpart(line, 0, vim.v.echospace) } }, false, {})
  end
end

return M
