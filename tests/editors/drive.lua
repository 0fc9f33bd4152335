-- Uses the server as a person would, and writes what it saw to seen.json.
local seen = {}

local function wait(what, condition)
  assert(vim.wait(120000, condition, 20), 'gave up waiting for ' .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n') .. '\n'
end

local function quick_fix(title)
  vim.fn.cursor(1, 1)
  vim.fn.search('sorry')
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
  wait('the proof', function() return not text():find('sorry') end)
end

vim.cmd.edit('A.lean')
wait('a diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
local diagnostic = vim.diagnostic.get(0)[1]
seen.message = diagnostic.message
seen.marked = vim.api.nvim_buf_get_text(0, diagnostic.lnum, diagnostic.col, diagnostic.end_lnum, diagnostic.end_col, {})[1]
seen.encoding = vim.lsp.get_clients()[1].offset_encoding

-- The very first keystroke in this buffer crosses the server's first edit.
local apply, has_typed = vim.lsp.handlers['workspace/applyEdit'], false
vim.lsp.handlers['workspace/applyEdit'] = function(...)
  if not has_typed then
    has_typed = true
    vim.cmd('normal! ggO-- typed meanwhile')
    vim.o.undolevels = vim.o.undolevels -- ends the undo step, as leaving insert mode does
  end
  return apply(...)
end

quick_fix('Prove this sorry')
seen.proved = text()
wait('the diagnostic to go', function() return #vim.diagnostic.get(0) == 0 end)
vim.cmd.undo()
seen.undone = text()
quick_fix('Prove all sorries in this file')
vim.cmd.write()
vim.fn.writefile({ vim.json.encode(seen) }, 'seen.json')
vim.cmd.quitall()
