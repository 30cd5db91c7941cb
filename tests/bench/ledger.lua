-- Skyline's mode, with a line in the log for all that it saves: once when it asks, and again when it has an answer.
local add, emit = records.add, game.emit

local function is_of_a_person(key)
  for _, player in ipairs(game.players()) do
    if key == "xp/" .. player.id then return not player.bot end
  end
end

function records.add(key, points, answer) -- luacheck: ignore 122
  if not is_of_a_person(key) then return add(key, points, answer) end
  print("asked_xp", points)
  add(key, points, function(total)
    if total then print("saved_xp", points) end
    answer(total)
  end)
end

-- Writes keep their order, so the answer to a later one stands for the event too.
function game.emit(...)
  print("asked_results", 1)
  emit(...)
  add("results", 1, function(total) if total then print("saved_results", 1) end end)
end

require("skyline")
