vim.bo.commentstring = "% %s"
vim.bo.comments = "s1:/*,mb:*,ex:*/,:%,:#"
local undo = { "setlocal commentstring< comments<" }

local hamlet = require("hamlet")
local commands = {
  HamletRun = { "hamlet.run", "Run AutoML on this buffer's rules" },
  HamletCancel = { "hamlet.cancel", "Stop the run, and keep its trials" },
  HamletGraph = { "hamlet.showGraph", "Open the Problem Graph" },
  HamletReport = { "hamlet.showResults", "Open the report in a browser" },
}
for name, command in pairs(commands) do
  vim.api.nvim_buf_create_user_command(0, name, function()
    hamlet.execute(vim.api.nvim_get_current_buf(), command[1])
  end, { desc = command[2] })
  table.insert(undo, "delcommand -buffer " .. name)
end

vim.api.nvim_buf_create_user_command(0, "HamletResults", function()
  require("hamlet.results").open(vim.api.nvim_get_current_buf())
end, { desc = "List the recommended rules and the best trials" })
table.insert(undo, "delcommand -buffer HamletResults")
vim.b.undo_ftplugin = table.concat(undo, " | ")

local problem = hamlet.problem()
if problem then
  vim.schedule(function()
    vim.notify_once(problem, vim.log.levels.WARN)
  end)
end
