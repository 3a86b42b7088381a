-- The recommended rules and the leaderboard, in a window that follows the run.

local hamlet = require("hamlet")

local M = {}

--- The window's lines, and for each line of a recommendation its conclusion.
local function layout(results)
  local lines, conclusions = {}, {}
  local function add(line, conclusion)
    table.insert(lines, (line:gsub("%c", " ")))
    conclusions[#lines] = conclusion
  end
  if #results.advice > 0 then
    add("% Recommended rules. <CR> inserts the one under the cursor.")
    for _, advice in ipairs(results.advice) do
      add(advice.conclusion, advice.conclusion)
      for _, remark in ipairs({ advice.evidence, unpack(advice.cautions) }) do
        add("  % " .. remark, advice.conclusion)
      end
    end
    add("")
  end
  if results.total == 0 then
    add(results.running and "% Waiting for the first trial." or "% No trials yet. :HamletRun starts a search.")
  else
    add(("%% %d trials, scored by %s%s"):format(results.total, results.metric, results.running and ", running" or ""))
  end
  for _, trial in ipairs(results.trials) do
    local score = type(trial.score) == "number" and ("%#.4g"):format(trial.score) or "none"
    local mark = trial.eligible and "" or ("%s and %s, cannot win: "):format(trial.state, trial.status)
    add(("%7s  %s  %% %s%s"):format(score, trial.pipeline, mark, trial.description))
  end
  return lines, conclusions
end

--- The edit is fetched anew, because the text may have changed since the window was filled.
local function insert(rules, conclusion)
  hamlet.execute(rules, "hamlet.results", function(results, client)
    for _, advice in ipairs(results.advice) do
      if advice.conclusion == conclusion then
        return vim.lsp.util.apply_workspace_edit(advice.edit, client.offset_encoding)
      end
    end
    vim.notify(conclusion .. " is no longer recommended.", vim.log.levels.WARN)
  end)
end

function M.open(rules)
  local existing = vim.fn.bufwinid(vim.b[rules].hamlet_results or -1)
  if existing ~= -1 then
    return vim.api.nvim_set_current_win(existing)
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.b[rules].hamlet_results = buffer
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_open_win(buffer, true, { split = "below", height = 15, style = "minimal" })
  vim.bo[buffer].syntax = "hamlet"
  vim.wo.wrap = false

  local conclusions = {}
  local function refresh()
    hamlet.execute(rules, "hamlet.results", function(results)
      if vim.api.nvim_buf_is_valid(buffer) then
        local lines
        lines, conclusions = layout(results)
        vim.bo[buffer].modifiable = true
        vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
        vim.bo[buffer].modifiable = false
      end
    end)
  end
  vim.api.nvim_create_autocmd("User", {
    pattern = "HamletStatus",
    callback = function(event)
      if not vim.api.nvim_buf_is_valid(buffer) then
        return true
      elseif event.data.buffer == rules then
        refresh()
      end
    end,
  })
  vim.keymap.set("n", "<CR>", function()
    local conclusion = conclusions[vim.fn.line(".")]
    if conclusion then
      insert(rules, conclusion)
    end
  end, { buffer = buffer, desc = "Insert this recommended rule" })
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer })
  refresh()
end

return M
