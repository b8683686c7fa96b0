-- Works in the project as a user of Neovim would, and prints what it saw as JSON.
-- The first argument is a file with the manual's set-up.
dofile(arg[1])
local seen = { questions = {} }

vim.lsp.handlers['window/showMessageRequest'] = function(_, params)
  table.insert(seen.questions, params.message)
  return params.actions[1]
end

local function marks(buffer, code)
  return vim.tbl_filter(function(mark) return mark.code == code end, vim.diagnostic.get(buffer))
end

local function await(what, holds)
  assert(vim.wait(60000, holds, 20), 'Never saw ' .. what)
end

local function edit(file)
  vim.cmd.edit(file)
  return vim.api.nvim_get_current_buf()
end

local function ask(buffer, method, params)
  local client = vim.lsp.get_clients({ bufnr = buffer })[1]
  params.textDocument = vim.lsp.util.make_text_document_params(buffer)
  return client:request_sync('textDocument/' .. method, params, 60000, buffer).result, client
end

local source = edit('src/fee.js')
await('the survivor', function() return #marks(source, 'mutant-survived') == 1 end)
local mark = marks(source, 'mutant-survived')[1]
seen.survivor = vim.api.nvim_buf_get_text(source, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1]
local position = { line = mark.lnum, character = 0 }
await('every verdict', function()
  seen.lens = ask(source, 'codeLens', {})[1].command.title
  return seen.lens:find('undecided') == nil
end)
seen.hover = ask(source, 'hover', { position = position }).contents.value

local actions, client = ask(source, 'codeAction', { range = { start = position, ['end'] = position }, context = { diagnostics = {} } })
client:exec_cmd(vim.iter(actions):find(function(action) return action.title == 'Go to the nearest test' end).command)
await('the test file', function() return vim.api.nvim_get_current_buf() ~= source end)
seen.wentTo = vim.trim(vim.api.nvim_get_current_line())

local tests = vim.api.nvim_get_current_buf()
vim.cmd([[silent %s/fee(1), 5/fee(10), 6/ | silent write]])
await('the failure', function() return #marks(tests, 'test-failed') == 1 end)
seen.failure = { line = marks(tests, 'test-failed')[1].lnum + 1, message = marks(tests, 'test-failed')[1].message }

vim.cmd([[silent %s/fee(10), 6/fee(10), 5/ | silent write]])
await('every mutant killed', function()
  return #vim.diagnostic.get(tests) == 0 and ask(source, 'codeLens', {})[1].command.title:find('5 of 5') ~= nil
end)
seen.survivorsLeft = #marks(source, 'mutant-survived')
io.write(vim.json.encode(seen))
