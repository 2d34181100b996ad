-- The most actions that one turn can emit, read off the shape of its translated code.
-- That code has a statement or a brace on each line, and only jumps forward.

---@param line string
---@param emissions formic.Emission[]
---@param counts fun(emission: formic.Emission): any
---@return boolean
local function emits(line, emissions, counts)
  for place in line:gmatch("FMN_CODE(%d+)") do
    if counts(emissions[place + 1]) then
      return true
    end
  end
  return false
end

---@param body string
---@param emissions formic.Emission[]
---@param counts fun(emission: formic.Emission): any Which of them to count.
---@return number most Infinity if one lies in a loop.
return function(body, emissions, counts)
  local so_far, most, loops, blocks, labels = 0, 0, 0, {}, {}
  for line in body:gmatch("[^\n]+") do
    local block, label, jump = blocks[#blocks], line:match("^(%w+):;$"), line:match("^goto (%w+);$")
    if line == "} else {" then
      so_far, block.other = block.other, so_far
    elseif line == "}" then
      so_far, loops, blocks[#blocks] = math.max(so_far, block.other), loops - block.loops, nil
    elseif line:find("{$") then
      blocks[#blocks + 1] = { other = so_far, loops = line:find("^if ") and 0 or 1 }
      loops = loops + blocks[#blocks].loops
    elseif label then
      so_far = math.max(so_far, labels[label] or math.huge)
    elseif jump then
      so_far, labels[jump] = -math.huge, math.max(so_far, labels[jump] or 0)
    elseif emits(line, emissions, counts) then
      if loops > 0 then
        return math.huge
      end
      so_far = so_far + 1
      most = math.max(most, so_far)
    end
  end
  return most
end
