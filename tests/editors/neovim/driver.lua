-- Runs one script as a user: it types keys, picks from menus, and reads what the editor shows.

local folder = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2))
local user = { messages = {}, opened = {} }
local patience

function user.keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mtx", false)
end

function user.await(what, condition)
  assert(vim.wait(patience * 1000, function()
    return condition() and true or false
  end, 50), "gave up waiting for " .. what)
end

function user.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

function user.await_text(text, read)
  user.await(text, function()
    return read():find(text, 1, true)
  end)
end

function user.said()
  return table.concat(user.messages, "\n")
end

function user.code_action(title)
  local offered
  vim.ui.select = function(items, options, choose)
    offered = vim.tbl_map(options.format_item, items)
    for index, label in ipairs(offered) do
      if vim.startswith(label, title) then
        offered = true
        return choose(items[index], index)
      end
    end
  end
  user.keys("gra")
  user.await("the code actions", function()
    return offered
  end)
  assert(offered == true, title .. " is not among " .. vim.inspect(offered))
end

return function(script, seconds)
  patience = seconds
  vim.notify = function(message)
    table.insert(user.messages, message)
  end
  vim.ui.open = function(uri)
    table.insert(user.opened, uri)
    return vim.system({ vim.v.progpath, "--version" })
  end
  -- Scheduled work, such as the plugin's first message, waits until start-up is over.
  vim.schedule(function()
    local ok, failure = xpcall(assert(loadfile(folder .. "/" .. script .. ".lua")), debug.traceback, user)
    if ok and vim.v.errmsg == "" then
      io.stdout:write("passed")
    else
      io.stderr:write("\n", failure or vim.v.errmsg, "\n", user.said(), "\n", user.text(), "\n")
    end
    vim.cmd("qall!")
  end)
end
