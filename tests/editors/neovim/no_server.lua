local user = ...

assert(vim.bo.filetype == "hamlet")
local advice = "HAMLET's language server, hamletc, was not found. In a clone of the HAMLET repository, run `pip install .`"
user.await_text(advice, user.said)
user.messages = {}
vim.cmd.HamletRun()
user.await_text(advice, user.said)
assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0)

local line = [[r1 : n(N), N =< -1.5e3, ~(x) => -p("a % \" b", none). % why]]
vim.api.nvim_buf_set_lines(0, 0, -1, false, { line, "/* a", "b */ sup(r1, r2)." })
vim.cmd.redraw()
local function group(row, column)
  return vim.fn.synIDattr(vim.fn.synID(row, column, 1), "name")
end
local expected = {
  r1 = "Label",
  ["n("] = "Predicate",
  N = "Variable",
  ["=<"] = "Operator",
  ["-1"] = "Number",
  e3 = "Number",
  ["~"] = "Operator",
  ["=>"] = "Arrow",
  ["-p"] = "Operator",
  ["b"] = "String",
  none = "Constant",
  why = "Comment",
}
for word, kind in pairs(expected) do
  local found = group(1, (line:find(word, 1, true)))
  assert(found == "hamlet" .. kind, ("%s is %s"):format(word, found))
end
assert(group(3, 1) == "hamletComment" and group(3, 6) == "hamletPredicate")

user.keys("gggcc")
assert(vim.fn.getline(1) == "% " .. line)
