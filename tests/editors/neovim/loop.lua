local user = ...
local rules = vim.api.nvim_get_current_buf()
local status = require("hamlet").status

local function conflicts()
  return vim.tbl_filter(function(diagnostic)
    return diagnostic.code == "conflict"
  end, vim.diagnostic.get(rules))
end

local function virtual_text()
  local words = {}
  vim.cmd.redraw()
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(rules, -1, 0, -1, { type = "virt_text", details = true })) do
    table.insert(words, vim.inspect(mark[4].virt_text))
  end
  for _, lens in ipairs(vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = rules } or rules)) do
    table.insert(words, (lens.lens or lens).command.title)
  end
  return table.concat(words, "\n")
end

-- The conflict is marked at both ends, each of which links to the other.
user.await("the conflict", function()
  return #conflicts() == 2
end)
for _, diagnostic in ipairs(conflicts()) do
  local other = diagnostic.user_data.lsp.relatedInformation[1].location.range.start.line
  assert(diagnostic.lnum + other == 5 + 6, vim.inspect(diagnostic))
end
user.await_text("261 accepted · 326 undecided", status)
user.await_text("Run AutoML", virtual_text)
user.await_text("344 rows", virtual_text)

user.keys("7G0")
user.code_action("Prefer `trees` to `scale`")
user.await_text("sup(trees, scale).", user.text)
user.await("the conflict to go", function()
  return #conflicts() == 0 and status() == "326 accepted"
end)
user.await_text("defeats 261 pipelines", virtual_text)

user.keys("7G0K")
user.await_text("pipeline([normalization], dt)", function()
  local window = vim.b.lsp_floating_preview
  return window and user.text(vim.api.nvim_win_get_buf(window)) or ""
end)

-- Completion answers later, so Insert mode must go on ("!") until the menu has been used.
vim.o.completeopt = "menuone,noinsert"
vim.api.nvim_create_autocmd("CompleteChanged", {
  once = true,
  callback = function()
    vim.api.nvim_input("<C-y>], knn).<Esc>")
  end,
})
vim.api.nvim_feedkeys(vim.keycode("Goplain :=> forbidden([discr<C-x><C-o>"), "mtx!", false)
user.await_text("plain :=> forbidden([discretization], knn).", user.text)

vim.cmd.HamletGraph()
user.await("the graph", function()
  return user.opened[1]
end)
assert(table.concat(vim.fn.readfile(vim.uri_to_fname(user.opened[1]))):find("<svg.*plain"))

vim.cmd.HamletResults()
local window = vim.api.nvim_get_current_win()
local function results()
  return user.text(vim.api.nvim_win_get_buf(window))
end
user.await_text("No trials yet", results)
vim.cmd.wincmd("p")

local progress = {}
vim.api.nvim_create_autocmd("LspProgress", {
  callback = function(event)
    table.insert(progress, event.data.params.value)
  end,
})
local function await_end()
  user.await("the run to end", function()
    return #progress > 0 and progress[#progress].kind == "end"
  end)
  progress = {}
end

user.code_action("Run AutoML")
await_end()

-- The closing message is too long for the command line, where it would ask for ENTER.
user.await_text("on new data", function()
  local float = vim.iter(vim.api.nvim_list_wins()):find(function(one)
    return vim.api.nvim_win_get_config(one).anchor == "SE"
  end)
  return float and user.text(vim.api.nvim_win_get_buf(float)) or ""
end)
assert(not user.said():find("on new data"))
user.await_text("% 30 trials, scored by balanced_accuracy\n", results)
user.await_text("best " .. results():match("\n *([%d.]+)  pipeline"), status)

-- A recommended rule goes in from the results, comes out with one undo, and goes in again as a code action.
user.await_text("Recommended rules", results)
local conclusion = vim.split(results(), "\n")[2]
local before = user.text()
user.keys("<C-w>p2G<CR><C-w>p")
user.await_text(conclusion, user.text)
user.keys("u")
assert(user.text() == before)
user.code_action("Insert recommended rule: " .. conclusion)
user.await_text(conclusion, user.text)

-- A run that would take an hour is cancelled, and keeps its trials.
local function trials()
  return tonumber(results():match("(%d+) trials, scored"))
end
user.keys("3Gccbudget(3600).<Esc>")
vim.cmd.HamletRun()
user.await("more trials", function()
  return trials() > 30 and status():find("running")
end)
user.await_text("best", function()
  return progress[#progress].message or ""
end)
vim.cmd.HamletCancel()
await_end()
user.await("the run to leave the status", function()
  return not status():find("running")
end)
assert(trials() > 30)

vim.cmd.HamletReport()
user.await("the report", function()
  return user.opened[2]
end)
assert(table.concat(vim.fn.readfile(vim.uri_to_fname(user.opened[2]))):find("<html.*plain"))
assert(vim.bo.modified, "nothing was to be saved")
